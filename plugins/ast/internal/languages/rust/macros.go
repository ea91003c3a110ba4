package rust

import (
	"bytes"
	"slices"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

func (e *extractor) macroDefinition(n syntax.Node, given attributes) {
	site := facts.Site{Whole: n, Name: n.Field("name"), Body: n.Child("macro_rule")}
	declared := e.Declare(site, facts.Declaration{Kind: facts.Macro, Exported: given.exportsMacro})
	e.Attach(facts.ThisModule, macroKey(e.Text(site.Name)), declared)
	e.Import(site.Name, facts.Import{
		Specifier: e.Text(site.Name), Form: macroRules, Member: e.module.note, Reexport: given.exportsMacro, Silent: true,
	})
	for rule := range n.Children() {
		e.tokens(rule.Field("right"), true)
	}
	e.attributes = attributes{}
}

func (e *extractor) macroCall(n syntax.Node) {
	names, global := segments(n.Field("macro"))
	e.macroUse(names, global)
	e.tokens(n.Child("token_tree"), false)
	e.attributes = attributes{}
}

func (e *extractor) macroUse(names []syntax.Node, global bool) {
	if len(names) > 0 {
		e.Use(e.implied(names[0], e.spell("", names, global), macroName), names[len(names)-1], facts.Called)
	}
}

// A tokenRun is the unparsed inside of a macro's brackets.
type tokenRun struct {
	tree  syntax.Node
	parts []syntax.Node
}

func (r tokenRun) at(i int) syntax.Node {
	if i < 0 || i >= len(r.parts) {
		return syntax.Node{}
	}
	return r.parts[i]
}

// before returns the punctuation and keywords between part i and the one before it.
func (r tokenRun) before(i int) []byte {
	if i >= len(r.parts) {
		return r.tree.Bytes()[r.at(i-1).End()-r.tree.Start():]
	}
	from := max(r.at(i-1).End(), r.tree.Start())
	return bytes.TrimSpace(r.tree.Bytes()[from-r.tree.Start() : r.parts[i].Start()-r.tree.Start()])
}

func (r tokenRun) follows(i int, text string) bool { return bytes.HasSuffix(r.before(i), []byte(text)) }

func (r tokenRun) isBracket(i int, opening byte) bool {
	return r.at(i).Kind() == "token_tree" && bytes.HasPrefix(r.at(i).Bytes(), []byte{opening})
}

// tokens finds the paths, calls and `mod a;` in a macro's arguments, or in a template that it expands to.
func (e *extractor) tokens(tree syntax.Node, isTemplate bool) {
	run := tokenRun{tree, slices.Collect(tree.Children())}
	receiver := facts.Unknown
	for i := 0; i < len(run.parts); i++ {
		switch part := run.parts[i]; {
		case run.isBracket(i, '[') && run.follows(i, "#"):
			e.notePaths(part)
			if part.Is("[test]") && !isTemplate {
				e.MarkInlineTests()
			}
		case !isSegment(part):
			e.tokens(part, isTemplate)
			if !run.isBracket(i, '(') || !isSegment(run.at(i-1)) {
				receiver = facts.Unknown
			}
		case run.follows(i, "mod"):
			e.tokenModule(run, i)
		case run.follows(i, "fn"), run.follows(i, "let"), run.follows(i, "'"), run.follows(i, "::") && i > 0:
			receiver = facts.Unknown
		default:
			receiver, i = e.tokenPath(run, i, receiver)
		}
	}
}

func (e *extractor) tokenModule(run tokenRun, i int) {
	if bytes.HasPrefix(run.before(i+1), []byte(";")) {
		e.moduleFile(run.parts[i], e.attributes)
	}
	e.attributes = attributes{}
}

// tokenPath returns what the name or path at first gives, and the index of its last part.
func (e *extractor) tokenPath(run tokenRun, first int, receiver facts.Ref) (facts.Ref, int) {
	last := first
	for isSegment(run.at(last+1)) && string(run.before(last+1)) == "::" {
		last++
	}
	names, next := run.parts[first:last+1], run.before(last+1)
	isCall := len(next) == 0 && run.isBracket(last+1, '(') || bytes.HasPrefix(next, []byte("::<"))
	isMember := run.follows(first, ".") && !run.follows(first, "..")
	switch {
	case string(next) == "!" && run.at(last+1).Kind() == "token_tree":
		e.macroUse(names, false)
		return facts.Unknown, last
	case isMember && isCall:
		return e.methodCall(receiver, names[0]), last
	case isMember:
		return e.MemberNamed(receiver, fieldKey(e.name(names[0]))), last
	case isCall:
		return e.Result(e.path(names, false, facts.Called)), last
	case len(names) == 1 && (string(next) == "=" || string(next) == ":"): // the name of an argument or a field
		return facts.Unknown, last
	}
	return e.path(names, false, facts.Mentioned), last
}
