package bundle

import (
	"slices"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// An access is how much a unit may do to a name's value.
type access int

const (
	reads   access = iota + 1
	exposes        // hands it on, or calls a method that may change it
	writes
	never // more than any unit does
)

// HostGlobals are not part of the language, but every host has them and their results are exact.
var HostGlobals = []string{"atob", "btoa", "TextEncoder"}

var (
	builtins = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, name := range append(goja.New().GlobalObject().GetOwnPropertyNames(), HostGlobals...) {
			names[name] = true
		}
		return names
	})
	readingMethods = setOf(`at concat entries filter find findIndex flat flatMap get has hasOwnProperty includes indexOf join keys
		lastIndexOf map slice some every values`)
	// readingCalls leave their arguments as they are.
	readingCalls = setOf(`entries hasOwn isArray keys match matchAll replace replaceAll search split stringify values`)
	mutators     = setOf(`assign defineProperty defineProperties setPrototypeOf set deleteProperty`)
)

func (u *unit) use(name string, level access) { u.uses[name] = max(u.uses[name], level) }

// analyse notes what a unit uses, erring towards more.
func (s *script) analyse(u *unit) {
	u.uses = map[string]access{".": reads}
	if len(u.children) > 0 || s.wrappers[firstOf(u.declares)] != nil {
		if call, wraps := u.value.(*ast.CallExpression); wraps {
			u.use(nameOf(call.Callee), reads)
		}
		return
	}
	root := u.node
	if left, right := assignment(root); left != nil && (u.marker != "" || u.value == right) {
		root = right
		if u.module.isExports(left) {
			u.useExports(u.module, reads) // the value may reach them as its own properties
		}
	}
	walk(root, func(node ast.Node, around ancestors) {
		deferred := around.deferred()
		u.acts = u.acts || !deferred && runsCode(node)
		s.noteIndirect(u, node, around)
		if _, name := member(node); name != "" {
			u.use("."+name, reads)
		}
		if name := nameOf(node); name != "" {
			s.noteName(u, name, node, around)
		}
		if _, isThis := node.(*ast.ThisExpression); isThis && u.module != nil && !slices.ContainsFunc(around, isClass) {
			s.noteExportsUse(u, u.module, node, around)
		}
		if w := s.exportsIn(u, node, around); w != nil {
			s.noteExportsUse(u, w, node, around)
		}
	})
}

func firstOf(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[0]
}

func isClass(node ast.Node) bool { _, ok := node.(*ast.ClassLiteral); return ok }

func runsCode(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CallExpression, *ast.NewExpression, *ast.AssignExpression, *ast.AwaitExpression, *ast.ForInStatement, *ast.ForOfStatement:
		return true
	case *ast.TemplateLiteral:
		return node.Tag != nil
	case *ast.UnaryExpression:
		return changesOperand(node)
	}
	return false
}

func changesOperand(node *ast.UnaryExpression) bool {
	return node.Operator == token.INCREMENT || node.Operator == token.DECREMENT || node.Operator == token.DELETE
}

func (s *script) noteName(u *unit, name string, node ast.Node, around ancestors) {
	qualified := u.qualify(name)
	if slices.Contains(u.declares, qualified) && !around.deferred() && isBeingDeclared(node, around) {
		return
	}
	u.use(qualified, accessAt(node, around))
	if !around.deferred() && !namesOwnClass(name, around) && (u.module == nil || name != u.module.exports && name != u.module.module) {
		u.atLoad = append(u.atLoad, qualified)
	}
}

func isBeingDeclared(node ast.Node, around ancestors) bool {
	switch parent := around.parent().(type) {
	case *ast.Binding:
		return parent.Target == node
	case *ast.ClassLiteral:
		return parent.Name == node
	}
	return slices.ContainsFunc(around, func(node ast.Node) bool { _, ok := node.(ast.Pattern); return ok })
}

// accessAt climbs from a name through its members, and sees what is done with the last.
func accessAt(node ast.Node, around ancestors) access {
	depth, lastName := 0, ""
	for ; len(around) > 0; around = around[:len(around)-1] {
		object, name := member(around.parent())
		switch around.parent().(type) {
		case *ast.Optional, *ast.OptionalChain:
		default:
			if object != node {
				return accessBy(around, node, depth, lastName)
			}
			depth, lastName = depth+1, name
		}
		node = around.parent()
	}
	return accessBy(nil, node, depth, lastName)
}

func accessBy(around ancestors, node ast.Node, depth int, lastName string) access {
	if isAssigned(node, around) {
		return writes
	}
	switch parent := around.parent().(type) {
	case *ast.CallExpression:
		_, method := member(parent.Callee)
		switch {
		case parent.Callee == node && depth == 1 && (!readingMethods[lastName] || handsOnReceiver(parent)):
			return exposes
		case parent.Callee == node, readingCalls[method]:
			return reads
		case parent.ArgumentList[0] == node && isMutator(parent):
			return writes
		}
	case *ast.NewExpression:
		if parent.Callee == node {
			return reads
		}
	case *ast.BinaryExpression:
		if !isLogical(parent) {
			return reads
		}
	case *ast.ForOfStatement, *ast.ForInStatement, *ast.SpreadElement, *ast.UnaryExpression, *ast.ClassLiteral:
		return reads
	}
	if depth > 0 && lastName != "prototype" && lastName != "buffer" {
		return reads
	}
	return exposes
}

func isLogical(node *ast.BinaryExpression) bool {
	return node.Operator == token.LOGICAL_AND || node.Operator == token.LOGICAL_OR || node.Operator == token.COALESCE
}

func isAssigned(node ast.Node, around ancestors) bool {
	switch parent := around.parent().(type) {
	case *ast.AssignExpression:
		return parent.Left == node
	case *ast.UnaryExpression:
		return changesOperand(parent)
	case *ast.ForIntoExpression, ast.Pattern:
		return true
	case ast.Property:
		_, inPattern := around[:len(around)-1].parent().(*ast.ObjectPattern)
		return inPattern
	}
	return false
}

// exportsIn returns the module whose exports an expression stands for.
func (s *script) exportsIn(u *unit, node ast.Node, around ancestors) *wrapper {
	if w := s.loaded(node); w != nil {
		_, statement := around.parent().(*ast.ExpressionStatement)
		if statement || s.loaded(around.parent()) == w || node == u.value && s.aliases[firstOf(u.declares)] == w {
			return nil
		}
		return w
	}
	name := nameOf(node)
	if w := s.aliases[u.qualify(name)]; w != nil && !isBeingDeclared(node, around) {
		return w
	}
	if u.module.isExports(node) {
		return u.module
	}
	// `module` handed to a function, as UMD does, but not `require.main === module`.
	switch around.parent().(type) {
	case *ast.BinaryExpression, *ast.DotExpression, *ast.UnaryExpression:
		return nil
	}
	if u.module != nil && name != "" && name == u.module.module {
		return u.module
	}
	return nil
}

func (s *script) noteExportsUse(u *unit, w *wrapper, node ast.Node, around ancestors) {
	u.use(w.export(""), reads)
	if object, name := member(around.parent()); object == node && name != "" && name != "default" {
		u.use(w.export(name), accessAt(around.parent(), around[:len(around)-1]))
		return
	}
	if names := destructured(node, around); names != nil {
		for _, name := range names {
			u.use(w.export(name), exposes)
		}
		return
	}
	level := accessAt(node, around)
	u.useExports(w, level)
	if _, isThis := node.(*ast.ThisExpression); w == u.module && !isThis || level == writes {
		u.use(w.export(""), writes)
	}
}

func (u *unit) useExports(w *wrapper, level access) {
	for _, name := range w.exported {
		u.use(name, level)
	}
}

// destructured lists the names in `const {a, b} = node`.
func destructured(node ast.Node, around ancestors) (names []string) {
	binding, ok := around.parent().(*ast.Binding)
	if !ok || binding.Initializer != node {
		return nil
	}
	pattern, ok := binding.Target.(*ast.ObjectPattern)
	if !ok || pattern.Rest != nil {
		return nil
	}
	for _, entry := range pattern.Properties {
		name, _ := property(entry)
		if name == "" {
			return nil
		}
		names = append(names, name)
	}
	return names
}
