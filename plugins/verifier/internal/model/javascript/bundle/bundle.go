// Package bundle cuts one function, with all that it needs, out of TypeScript and JavaScript files.
//
// esbuild links the files into one script, in which no name is shadowed. The package then keeps the
// statements that the function refers to, and those whose loading may change what it sees. The rest
// of each file is never run, so it may do what it likes with the outside world.
package bundle

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/refusal"
)

// A Script is the function, ready to run.
type Script struct {
	// Loader is a function expression. A call loads the code and returns [function, receiver].
	Loader string
	// Withheld gives, for each name that was left out, the part of the outside world behind it.
	Withheld map[string]string
}

// Build bundles exactly the subject's sources.
func Build(request *modelv1.Subject) (Script, error) {
	t, err := newTree(request)
	if err != nil {
		return Script{}, err
	}
	t.absent = nil
	found, _, err := t.cut()
	if err != nil {
		return Script{}, err
	}
	script := Script{Withheld: map[string]string{importMeta: globalName(importMeta)}}
	for u, origin := range found.withheld {
		for _, name := range u.declares {
			script.Withheld[plainName(name)] = origin
		}
	}
	var code strings.Builder
	code.WriteString("(function () {\n")
	if slices.ContainsFunc(found.top, func(u *unit) bool { return found.kept[u] && u.file != "" && found.wrappers[firstOf(u.declares)] == nil }) {
		code.WriteString("\"use strict\";\n") // as every ES module is
	}
	fmt.Fprintf(&code, "var %s;\n", localMarker)
	found.print(&code, found.top)
	fmt.Fprintf(&code, "return %s;\n})", found.expression)
	script.Loader = code.String()
	return script, nil
}

// Derive looks at every file that the subject's path reaches by relative imports, and lists the
// fewest that give the same program.
func Derive(request *modelv1.Subject) (*modelv1.Context, error) {
	t, err := newTree(request)
	if err != nil {
		return nil, err
	}
	whole, _, err := t.cut()
	if err != nil {
		return nil, err
	}
	outline := whole.outline()
	files, others := []string{t.entry}, []string{}
	for _, file := range slices.Sorted(maps.Keys(t.sources)) {
		if file != t.entry && outline[file] > 0 {
			files = append(files, file)
		} else if file != t.entry {
			others = append(others, file)
		}
	}
	// A file can be needed and leave no code: it passes an export on, or its enum is inlined.
	files = append(files, fewest(files, others, func(files []string) bool {
		part, _, err := t.only(files).cut()
		return err == nil && maps.Equal(part.outline(), outline)
	})...)
	slices.Sort(files)

	found, output, err := t.only(files).cut()
	if err != nil {
		return nil, err
	}
	context, err := found.describe(output.sourceMap, t.function)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		context.Files = append(context.Files, &modelv1.FileHash{Path: file, Sha256: language.Digest(t.sources[file].GetText())})
	}
	return context, nil
}

// fewest returns the part of optional that fixed needs to suffice, by halving. All of it does.
func fewest(fixed, optional []string, suffice func([]string) bool) []string {
	if len(optional) == 0 || suffice(fixed) {
		return nil
	}
	if len(optional) == 1 {
		return optional
	}
	left, right := optional[:len(optional)/2], optional[len(optional)/2:]
	fromRight := fewest(slices.Concat(fixed, left), right, suffice)
	return slices.Concat(fewest(slices.Concat(fixed, fromRight), left, suffice), fromRight)
}

func newTree(request *modelv1.Subject) (tree, error) {
	t := tree{entry: request.GetPath(), function: request.GetFunction(), sources: map[string]*modelv1.Source{}, absent: map[string]bool{}}
	for _, source := range request.GetSources() {
		t.sources[source.GetPath()] = source
	}
	for _, file := range request.GetAbsent() {
		t.absent[file] = true
	}
	if named, _ := regexp.MatchString(`^[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)?$`, t.function); !named {
		return t, refusal.BadInput("function-missing", fmt.Sprintf("%.80q is not a function's name", t.function), "write NAME or OWNER.METHOD")
	}
	if t.sources[t.entry] == nil {
		return t, language.Wanted{t.entry}
	}
	return t, nil
}

func (t tree) cut() (*subject, linked, error) {
	output, err := t.link()
	if err != nil {
		return nil, output, err
	}
	s, err := newScript(output.code)
	if err != nil {
		return nil, output, err
	}
	found, err := s.find(t.entry, t.function)
	return found, output, err
}

// parts lists the source's own units that the function needs.
func (f *subject) parts() []*unit {
	return slices.DeleteFunc(slices.Clone(f.all), func(u *unit) bool { return u.file == "" || !f.kept[u] && f.withheld[u] == "" })
}

// outline weighs what each file gives. Names are no part of it, since they depend on what else is linked.
func (f *subject) outline() map[string]int {
	const withheldWeight = 1 << 20
	weights := map[string]int{}
	for _, u := range f.parts() {
		if weights[u.file]++; !f.kept[u] {
			weights[u.file] += withheldWeight
		}
	}
	return weights
}

func (f *subject) describe(sourceMap []byte, function string) (*modelv1.Context, error) {
	origins, err := newOrigins(f.text, sourceMap)
	if err != nil {
		return nil, err
	}
	own := origins.declaration(f.home)
	own.Name = function
	context := &modelv1.Context{Declarations: []*modelv1.Declaration{own}}
	for _, u := range f.parts() {
		if u != f.home && u.marker == "" && f.wrappers[firstOf(u.declares)] == nil && len(u.children) == 0 {
			if declaration := origins.declaration(u); declaration.GetFirstLine() > 0 {
				context.Declarations = append(context.Declarations, declaration)
			}
		}
	}
	if list := parametersOf(f.literal); list != nil {
		context.ParametersKnown = true
		for _, binding := range list.List {
			context.Parameters = append(context.Parameters, &modelv1.Parameter{Name: origins.name(binding.Target), Optional: binding.Initializer != nil})
		}
		// A function that gathers its arguments takes any number of domains.
		walk(f.literal, func(node ast.Node, _ ancestors) {
			if len(list.List) == 0 && nameOf(node) == "arguments" {
				context.ParametersKnown = false
			}
		})
		if list.Rest != nil {
			context.Parameters = append(context.Parameters, &modelv1.Parameter{Name: "..." + origins.name(list.Rest), Optional: true})
		}
	}
	return context, nil
}
