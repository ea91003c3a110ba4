package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

// A slice is the part of a script that decides what one function does: what it refers to, and the
// top-level code that may change any of that before it is called.
type slice struct {
	*script
	users map[string][]*unit

	needed map[string]bool
	kept   map[*unit]bool
	// withheld declarations take their value from the outside world. They are left out, so that
	// only a run that reads one is stopped.
	withheld map[*unit]string
}

func (s *script) slice(roots []string, units ...*unit) *slice {
	c := &slice{script: s, users: map[string][]*unit{}, needed: map[string]bool{}, kept: map[*unit]bool{}, withheld: map[*unit]string{}}
	for _, u := range s.all {
		for name := range u.uses {
			c.users[name] = append(c.users[name], u)
		}
	}
	for _, name := range roots {
		c.need(name)
	}
	for len(units) > 0 || len(roots) > 0 {
		for _, u := range units {
			c.keep(u)
		}
		roots, units = nil, c.meddlers()
	}
	return c
}

func (c *slice) need(name string) {
	if c.needed[name] {
		return
	}
	c.needed[name] = true
	for _, u := range c.declarers[name] {
		if origin := c.origin(u, 0); origin != "" && !c.kept[u] {
			c.withheld[u] = origin
		} else {
			c.keep(u)
		}
	}
}

func (c *slice) keep(u *unit) {
	if u == nil || c.kept[u] {
		return
	}
	c.kept[u] = true
	delete(c.withheld, u)
	c.keep(u.parent)
	for name := range u.uses {
		c.need(name)
	}
	for _, name := range u.declares {
		c.need(name)
	}
}

const maxChain = 16

// origin says which part of the outside world a declaration is made from, if any.
func (c *slice) origin(u *unit, depth int) string {
	if specifier, found := c.outside[firstOf(u.declares)]; found {
		return fmt.Sprintf("the import %q", specifier)
	}
	_, isClass := u.node.(*ast.ClassDeclaration)
	// Leaving the name out must make it unknown, and not uncover another of the same spelling.
	unsafe := func(name string) bool { return len(c.declarers[name]) > 1 || builtins()[plainName(name)] }
	if !isClass && bindingsOf(u.node) == nil || depth > maxChain || slices.ContainsFunc(u.declares, unsafe) {
		return ""
	}
	for _, name := range u.atLoad {
		declarers := c.declarers[name]
		if declarers == nil && !builtins()[name] && !isClass {
			return globalName(name)
		}
		if len(declarers) == 1 && declarers[0] != u {
			if origin := c.origin(declarers[0], depth+1); origin != "" {
				return origin
			}
		}
	}
	return ""
}

func globalName(name string) string {
	if name == importMeta {
		return "import.meta"
	}
	return name
}

func plainName(name string) string { return name[strings.LastIndexAny(name, ":.")+1:] }

// meddlers lists the units not yet kept whose loading may lead to a change in something needed.
func (c *slice) meddlers() (found []*unit) {
	type visit struct {
		*unit
		sprung bool // it uses something that can run code without a call
	}
	seen := map[visit]bool{}
	var suspect func(*unit, bool)
	suspect = func(u *unit, sprung bool) {
		if seen[visit{u, sprung}] || u.marker != "" {
			return
		}
		seen[visit{u, sprung}] = true
		acts := u.acts || sprung && u.probes
		if acts && !c.kept[u] && !c.isOutsideImport(u) {
			found = append(found, u)
		}
		names := slices.Clone(u.declares)
		if acts && u.module != nil {
			names = append(names, u.module.name)
		}
		for _, name := range names {
			for _, user := range c.users[name] {
				if name != u.module.wholeExports() {
					suspect(user, sprung || u.springs)
				}
			}
		}
	}
	for name := range c.needed {
		least := c.disturbedBy(name, 0)
		for _, u := range c.users[name] {
			if u.uses[name] >= least {
				suspect(u, false)
			}
		}
	}
	return found
}

func (w *wrapper) wholeExports() string {
	if w == nil {
		return ""
	}
	return w.export("")
}

func (c *slice) isOutsideImport(u *unit) bool {
	call, ok := u.value.(*ast.CallExpression)
	if ok && nameOf(call.Callee) == "__toESM" && len(call.ArgumentList) > 0 {
		call, ok = call.ArgumentList[0].(*ast.CallExpression)
	}
	return ok && c.outside[nameOf(call.Callee)] != ""
}

// disturbedBy returns the least access that may change what a name holds.
func (c *slice) disturbedBy(name string, depth int) access {
	declarers := c.declarers[name]
	switch {
	case declarers == nil && !builtins()[name] && !strings.Contains(name, "."):
		return never // a local variable, or an unknown global
	case declarers == nil || strings.HasSuffix(name, "."):
		return writes
	case c.withheld[declarers[0]] != "":
		return never // any use of it stops the run
	case declarers[0].file == "" || c.wrappers[name] != nil || c.aliases[name] != nil:
		return writes
	case depth > maxChain:
		return reads
	}
	least := writes
	for _, u := range declarers {
		least = min(least, c.valueDisturbedBy(u, u.value, name, depth))
	}
	// Once it may have been changed it may hold anything, which a mere read can hand on.
	return accessIf(!slices.ContainsFunc(c.users[name], func(u *unit) bool { return u.uses[name] >= least }), least)
}

func (c *slice) valueDisturbedBy(u *unit, value ast.Node, name string, depth int) access {
	settled := func(parts ...ast.Expression) bool {
		return !slices.ContainsFunc(parts, func(part ast.Expression) bool { return c.valueDisturbedBy(u, part, "", depth) < writes })
	}
	switch value := value.(type) {
	case nil:
		if bindings := bindingsOf(u.node); len(bindings) == 1 && name != "" {
			if w := c.loaded(bindings[0].Initializer); w != nil && isShorthandIn(bindings[0].Target, plainName(name)) {
				return c.disturbedBy(w.export(plainName(name)), depth+1)
			}
		}
	case *ast.NumberLiteral, *ast.StringLiteral, *ast.BooleanLiteral, *ast.NullLiteral, *ast.UnaryExpression:
		return writes
	case *ast.RegExpLiteral:
		if strings.ContainsAny(value.Flags, "gy") { // it keeps its place
			return exposes
		}
		return writes
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		if name == "" { // a method may change its owner
			return accessIf(!mentionsThis(value), writes)
		}
		if c.inspected[name] {
			return exposes
		}
		return writes
	case *ast.Identifier:
		return c.disturbedBy(u.qualify(nameOf(value)), depth+1)
	case *ast.TemplateLiteral:
		return accessIf(value.Tag == nil, writes)
	case *ast.BinaryExpression:
		return accessIf(!isLogical(value) || settled(value.Left, value.Right), writes)
	case *ast.DotExpression:
		root := value.Left
		for object, _ := member(root); object != nil; object, _ = member(root) {
			root = object
		}
		return accessIf(builtins()[nameOf(root)], writes)
	case *ast.CallExpression:
		object, method := member(value.Callee)
		return accessIf(nameOf(object) == "Math" || nameOf(object) == "Object" && method == "freeze" && len(value.ArgumentList) == 1 &&
			c.valueDisturbedBy(u, value.ArgumentList[0], "", depth) >= exposes, writes)
	case *ast.ClassLiteral:
		return accessIf(!slices.ContainsFunc(value.Body, holdsState), exposes)
	case *ast.ArrayLiteral:
		return accessIf(settled(value.Value...), exposes)
	case *ast.ObjectLiteral:
		return accessIf(!slices.ContainsFunc(value.Value, func(entry ast.Property) bool { _, part := property(entry); return !settled(part) }), exposes)
	case *ast.NewExpression:
		flat := len(value.ArgumentList) == 0 || c.valueDisturbedBy(u, value.ArgumentList[0], "", depth) >= exposes
		return accessIf(flat && builtins()[nameOf(value.Callee)], exposes)
	}
	return reads
}

func isShorthandIn(target ast.Node, name string) bool {
	pattern, ok := target.(*ast.ObjectPattern)
	return ok && slices.ContainsFunc(pattern.Properties, func(entry ast.Property) bool {
		key, value := property(entry)
		return key == name && nameOf(value) == name
	})
}

func holdsState(element ast.ClassElement) bool {
	switch element := element.(type) {
	case *ast.FieldDefinition:
		return element.Static
	case *ast.ClassStaticBlock:
		return true
	}
	return false
}

func accessIf(condition bool, level access) access {
	if condition {
		return level
	}
	return reads
}

// print writes the kept units.
func (c *slice) print(out *strings.Builder, units []*unit) {
	for _, u := range units {
		statement, _ := u.node.(*ast.ExpressionStatement)
		switch directive := statement != nil && u.module != nil && stringOf(statement.Expression) != ""; {
		case !c.kept[u] && !directive:
		case len(u.children) == 0:
			out.WriteString(withoutTrailingComments(c.text[u.start:u.end]))
		default:
			out.WriteString(c.text[u.start:u.children[0].start])
			c.print(out, u.children)
			out.WriteString(withoutTrailingComments(c.text[u.children[len(u.children)-1].end:u.end]))
		}
	}
}

// withoutTrailingComments drops the heading of the next file, which may not be part of the program.
func withoutTrailingComments(text string) string {
	if !strings.HasSuffix(text, "\n") {
		return text
	}
	for line := range linesBefore(text) {
		if line != "" && !strings.HasPrefix(line, "// ") {
			break
		}
		text = text[:len(text)-len(line)-1]
	}
	return text
}
