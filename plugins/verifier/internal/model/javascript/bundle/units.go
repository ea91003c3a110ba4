package bundle

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"repoatlas/plugins/verifier/internal/model/language"
)

// A unit is a piece of the linked script that is kept or left out whole: a top-level statement, a
// statement of a wrapped module, or a property of `module.exports = {…}`.
type unit struct {
	start, end int
	file       string // empty for the linker's own code
	node       ast.Node
	parent     *unit
	children   []*unit
	module     *wrapper // the wrapped module that it is part of

	declares []string
	value    ast.Expression // of the one name declared, if that is plain to see
	uses     map[string]access
	acts     bool     // loading it runs code
	springs  bool     // it holds code that can run without a call, such as a getter
	probes   bool     // loading it may set such code off
	atLoad   []string // names that loading it reads
	marker   string
}

// A wrapper is a module that the linker has put in a function, as it does with CommonJS.
type wrapper struct {
	name            string // of the function that loads it
	exports, module string
	locals          map[string]bool
	exported        []string
}

// Names are those of the script, which the linker has kept from being shadowed, and also:
//
//	W:x   a variable of the wrapped module W
//	W.x   its export x; "W." is whatever sets its exports as a whole
//	.x    the property x of a built-in; "." is any
func (w *wrapper) export(name string) string { return w.name + "." + name }

// A script is the linked code, in units.
type script struct {
	text      string
	top, all  []*unit
	declarers map[string][]*unit
	wrappers  map[string]*wrapper // by the name of the loader
	aliases   map[string]*wrapper // variables that hold a module's exports
	outside   map[string]string   // loaders of what was not linked, with the specifier
	inspected map[string]bool     // names whose properties or instances are used
}

func newScript(code string) (*script, error) {
	text, block, err := parse(code)
	if err != nil {
		return nil, language.Refuse("syntax", "is among code that the model's engine cannot parse (%v)", err)
	}
	s := &script{
		text: text, declarers: map[string][]*unit{}, inspected: map[string]bool{},
		wrappers: map[string]*wrapper{}, aliases: map[string]*wrapper{}, outside: map[string]string{},
	}
	s.top = s.split(block, nil)
	file := ""
	for _, u := range s.top {
		file = s.fileAt(u.start, file)
		u.file = file
		s.declare(u)
		s.unwrap(u)
	}
	for _, u := range s.all {
		s.noteAlias(u)
	}
	for _, u := range s.all {
		s.analyse(u)
	}
	return s, nil
}

// split relies on the linker's starting each statement on a line of its own.
func (s *script) split(block *ast.BlockStatement, parent *unit) []*unit {
	lineStart := func(offset int) int { return strings.LastIndexByte(s.text[:offset], '\n') + 1 }
	units := make([]*unit, len(block.List))
	end := lineStart(int(block.RightBrace) - 1)
	for i, statement := range slices.Backward(block.List) {
		units[i] = &unit{start: lineStart(offsetOf(statement)), end: end, node: statement, parent: parent}
		end = units[i].start
	}
	return units
}

// fileAt reads the comment with which the linker heads each file's code.
func (s *script) fileAt(offset int, current string) string {
	for line := range linesBefore(s.text[:offset]) {
		if file, found := strings.CutPrefix(line, "// "+sourceSpace+":"); found {
			return file
		}
		if line == "// <stdin>" || strings.HasPrefix(line, "// "+outsideSpace+":") {
			return ""
		}
		if !strings.HasPrefix(line, "// ") {
			break
		}
	}
	return current
}

func linesBefore(text string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for text != "" {
			start := strings.LastIndexByte(text[:len(text)-1], '\n') + 1
			if !yield(text[start : len(text)-1]) {
				return
			}
			text = text[:start]
		}
	}
}

func (s *script) bind(u *unit, name string) {
	u.declares = append(u.declares, name)
	s.declarers[name] = append(s.declarers[name], u)
}

func (s *script) declare(u *unit) {
	s.all = append(s.all, u)
	bind := func(names ...string) {
		for _, name := range names {
			if u.module != nil {
				u.module.locals[name] = true
			}
			s.bind(u, u.qualify(name))
		}
	}
	switch node := u.node.(type) {
	case *ast.FunctionDeclaration:
		u.value = node.Function
		bind(nameOf(node.Function.Name))
		return
	case *ast.ClassDeclaration:
		u.value = node.Class
		bind(nameOf(node.Class.Name))
		return
	}
	if left, right := assignment(u.node); nameOf(left) == exportMarker || nameOf(left) == localMarker {
		u.marker, u.value = nameOf(left), right
	}
	if bindings := bindingsOf(u.node); len(bindings) == 1 && nameOf(bindings[0].Target) != "" {
		u.value = bindings[0].Initializer
	}
	walk(u.node, func(node ast.Node, around ancestors) {
		// A var reaches out of its block, and in sloppy code a function does.
		if _, blockScoped := node.(*ast.LexicalDeclaration); blockScoped && node != u.node || around.deferred() {
			return
		}
		if function, ok := node.(*ast.FunctionDeclaration); ok {
			bind(nameOf(function.Function.Name))
		}
		for _, binding := range bindingsOf(node) {
			bind(boundBy(binding.Target)...)
		}
	})
}

func (u *unit) qualify(name string) string {
	if u.module != nil && u.module.locals[name] {
		return u.module.name + ":" + name
	}
	return name
}

// unwrap splits `var require_x = __commonJS({"source:x.js"(exports, module) {…}})`.
func (s *script) unwrap(u *unit) {
	call, ok := u.value.(*ast.CallExpression)
	if !ok || nameOf(call.Callee) != "__commonJS" && nameOf(call.Callee) != "__esm" || len(call.ArgumentList) != 1 {
		return
	}
	table, ok := call.ArgumentList[0].(*ast.ObjectLiteral)
	if !ok || len(table.Value) != 1 {
		return
	}
	keyed, ok := table.Value[0].(*ast.PropertyKeyed)
	if !ok {
		return
	}
	function, ok := keyed.Value.(*ast.FunctionLiteral)
	if specifier, outside := strings.CutPrefix(stringOf(keyed.Key), outsideSpace+":"); outside {
		s.outside[u.declares[0]] = specifier
		return
	}
	if !ok {
		return
	}
	w := &wrapper{name: u.declares[0], locals: map[string]bool{}}
	for i, parameter := range function.ParameterList.List {
		*[]*string{&w.exports, &w.module}[min(i, 1)] = nameOf(parameter.Target)
	}
	s.wrappers[w.name] = w
	u.children = s.split(function.Body, u)
	for _, child := range u.children {
		child.file, child.module = u.file, w
		s.declare(child)
		s.declareExports(child)
	}
}

// isExports recognises `exports` and `module.exports`.
func (w *wrapper) isExports(node ast.Node) bool {
	if w == nil || w.exports == "" {
		return false
	}
	object, name := member(node)
	return nameOf(node) == w.exports || name == "exports" && w.module != "" && nameOf(object) == w.module
}

func (s *script) declareExports(u *unit) {
	w := u.module
	export := func(u *unit, name string, value ast.Expression) {
		u.value = value
		s.bind(u, w.export(name))
		w.exported = append(w.exported, w.export(name))
	}
	left, right := assignment(u.node)
	if object, name := member(left); name != "" && w.isExports(object) {
		export(u, name, right)
	}
	if !w.isExports(left) {
		return
	}
	export(u, "", right)
	literal, ok := right.(*ast.ObjectLiteral)
	if !ok || slices.ContainsFunc(literal.Value, func(p ast.Property) bool { name, _ := property(p); return name == "" }) {
		return
	}
	for i, entry := range literal.Value {
		child := &unit{start: offsetOf(entry), end: int(literal.RightBrace) - 1, file: u.file, parent: u, module: w}
		if i+1 < len(literal.Value) {
			child.end = offsetOf(literal.Value[i+1])
		}
		name, value := property(entry)
		child.node = value
		export(child, name, value)
		u.children, s.all = append(u.children, child), append(s.all, child)
	}
}

// loaded recognises `require_x()` and `__toESM(require_x())`.
func (s *script) loaded(node ast.Node) *wrapper {
	call, ok := node.(*ast.CallExpression)
	if !ok {
		return nil
	}
	if nameOf(call.Callee) == "__toESM" && len(call.ArgumentList) > 0 {
		return s.loaded(call.ArgumentList[0])
	}
	return s.wrappers[nameOf(call.Callee)]
}

func (s *script) noteAlias(u *unit) {
	if w := s.loaded(u.value); w != nil && len(bindingsOf(u.node)) == 1 {
		s.aliases[u.declares[0]] = w
	}
}
