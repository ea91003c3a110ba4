package bundle

import (
	"slices"

	"github.com/dop251/goja/ast"
)

var (
	implicitMethods = setOf(`valueOf toString`)
	prototypeLinks  = setOf(`prototype __proto__ getPrototypeOf`)
	// fixedMembers of a function are those that nobody replaces.
	fixedMembers = setOf(`apply bind call length name`)
)

// noteIndirect notes the ways in which a node may change something that it does not name.
func (s *script) noteIndirect(u *unit, node ast.Node, around ancestors) {
	u.springs = u.springs || runsUncalled(node)
	u.probes = u.probes || !around.deferred() && probes(node)
	if _, throws := node.(*ast.ThrowStatement); throws && node == u.node {
		u.acts = true
		u.use(".", writes)
	}
	object, name := member(node)
	if object != nil && !fixedMembers[name] && !isAssigned(node, around) {
		s.inspected[u.qualify(nameOf(object))] = true
	}
	switch node := node.(type) {
	case *ast.NewExpression:
		s.inspected[u.qualify(nameOf(node.Callee))] = true
	case *ast.CallExpression:
		if nameOf(node.Callee) == "eval" {
			u.use(".", writes)
		}
		if isMutator(node) {
			s.notePatch(u, node.ArgumentList[0], stringOf(node.ArgumentList[min(1, len(node.ArgumentList)-1)]))
		}
	default:
		if object != nil && isAssigned(node, around) {
			s.notePatch(u, object, name)
		}
	}
}

// runsUncalled recognises code that a property read, a conversion or a spread sets off.
func runsUncalled(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.PropertyKeyed:
		return node.Kind == ast.PropertyKindGet || node.Computed && node.Kind == ast.PropertyKindMethod || implicitMethods[stringOf(node.Key)]
	case *ast.MethodDefinition:
		return node.Kind == ast.PropertyKindGet || node.Computed || implicitMethods[stringOf(node.Key)]
	}
	return nameOf(node) == "Proxy"
}

func probes(node ast.Node) bool {
	switch node.(type) {
	case *ast.DotExpression, *ast.BracketExpression, *ast.UnaryExpression, *ast.BinaryExpression, *ast.TemplateLiteral, *ast.SpreadElement, ast.Pattern:
		return true
	}
	return false
}

func isMutator(call *ast.CallExpression) bool {
	object, method := member(call.Callee)
	return len(call.ArgumentList) > 0 && mutators[method] && (nameOf(object) == "Object" || nameOf(object) == "Reflect")
}

// notePatch records a write to a property of target, if that may be a built-in.
func (s *script) notePatch(u *unit, target ast.Node, property string) {
	root, inherited := s.rootOf(u, target, 0)
	switch {
	case s.declarers[root] != nil:
	case inherited && (root == "" || builtins()[root]):
		u.use(".", writes) // the language reads a prototype where the code names nothing
	case inherited && property != "", builtins()[root]:
		u.use("."+property, writes)
		u.use(property, writes) // globalThis.Map = …
	}
}

// rootOf follows members and aliases back to a name, and says whether it passed a prototype.
func (s *script) rootOf(u *unit, node ast.Node, depth int) (root string, inherited bool) {
	if call, ok := node.(*ast.CallExpression); ok {
		if _, method := member(call.Callee); prototypeLinks[method] {
			return "", true
		}
	}
	if object, name := member(node); object != nil {
		root, inherited = s.rootOf(u, object, depth)
		return root, inherited || prototypeLinks[name]
	}
	root = u.qualify(nameOf(node))
	if declarers := s.declarers[root]; len(declarers) == 1 && depth < maxChain {
		if behind, inherited := s.rootOf(declarers[0], declarers[0].value, depth+1); behind != "" || inherited {
			return behind, inherited
		}
	}
	return root, false
}

// handsOnReceiver reports whether a method's callback may take the whole array as its third argument.
func handsOnReceiver(call *ast.CallExpression) bool {
	return slices.ContainsFunc(call.ArgumentList, func(argument ast.Expression) bool {
		list := parametersOf(argument)
		return list != nil && (len(list.List) > 2 || list.Rest != nil)
	})
}

func mentionsThis(root ast.Node) (found bool) {
	walk(root, func(node ast.Node, _ ancestors) {
		_, isThis := node.(*ast.ThisExpression)
		found = found || isThis
	})
	return found
}

// namesOwnClass recognises the inner name that the linker gives a class which refers to itself.
func namesOwnClass(name string, around ancestors) bool {
	return slices.ContainsFunc(around, func(node ast.Node) bool {
		class, ok := node.(*ast.ClassLiteral)
		return ok && nameOf(class.Name) == name
	})
}
