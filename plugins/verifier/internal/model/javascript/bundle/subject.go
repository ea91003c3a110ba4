package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"repoatlas/shared/refusal"
)

// A subject is the function under study, in a linked script.
type subject struct {
	*slice
	// home is the unit that defines it, and literal its text, if that can be seen.
	home    *unit
	literal ast.Node
	// expression evaluates to the function and its receiver.
	expression string
}

// find prefers what the entry exports under a name to a variable of that name.
func (s *script) find(entry, function string) (*subject, error) {
	root, method, _ := strings.Cut(function, ".")
	markers := map[string]*unit{}
	for _, u := range s.all {
		markers[u.marker] = u
	}
	var module *wrapper
	if object, _ := member(markers[exportMarker].value); object != nil {
		module = s.aliases[nameOf(object)]
	}
	local := markers[localMarker]

	var name, expression string
	var roots []string
	var units []*unit
	switch exported := nameOf(markers[exportMarker].value); {
	case s.declarers[exported] != nil:
		name, expression = exported, exported
	case module != nil && s.declarers[module.export(root)] != nil:
		name, expression = module.export(root), module.name+"()."+root
		roots = []string{module.name, module.export("")}
	case module != nil && s.isWholeExport(module, root):
		name, expression = module.export(""), module.name+"()"
		roots = []string{module.name}
	case local != nil && s.declarers[local.qualify(nameOf(local.value))] != nil:
		name, expression = local.qualify(nameOf(local.value)), nameOf(local.value)
		if local.module != nil {
			expression = fmt.Sprintf("(%s(), %s)", local.module.name, localMarker)
			units = []*unit{local}
		}
	default:
		return nil, s.missing(entry, function)
	}

	found := &subject{slice: s.slice(append(roots, name), units...), expression: "[" + expression + "]"}
	found.home, found.literal = s.follow(name)
	if method != "" {
		found.expression, found.literal = fmt.Sprintf("[%s.%s, %[1]s]", expression, method), methodOf(found.literal, method)
		if found.literal == nil {
			return nil, s.missing(entry, function)
		}
		if alias := nameOf(found.literal); alias != "" {
			found.home, found.literal = s.follow(found.home.qualify(alias))
		}
	}
	switch found.literal.(type) {
	case *ast.ClassLiteral, *ast.ObjectLiteral, *ast.ArrayLiteral, *ast.NumberLiteral, *ast.StringLiteral, *ast.RegExpLiteral:
		return nil, refusal.BadInput("function-missing", fmt.Sprintf("%s in %s is not a function", function, entry),
			"name a function; a static method or an object's is written OWNER.METHOD")
	}
	return found, nil
}

// isWholeExport recognises `module.exports = function name() {}`, which the linker may have numbered.
func (s *script) isWholeExport(module *wrapper, name string) bool {
	return slices.ContainsFunc(s.declarers[module.export("")], func(u *unit) bool {
		function, ok := u.value.(*ast.FunctionLiteral)
		return name == "default" || ok && strings.TrimRight(nameOf(function.Name), "0123456789") == strings.TrimRight(name, "0123456789")
	})
}

// follow goes through `const a = b` to the definition.
func (s *script) follow(name string) (home *unit, value ast.Node) {
	for range maxChain {
		declarers := s.declarers[name]
		if declarers == nil {
			break
		}
		home = declarers[len(declarers)-1]
		value, name = home.value, home.qualify(nameOf(home.value))
	}
	return home, value
}

func methodOf(owner ast.Node, name string) ast.Node {
	switch owner := owner.(type) {
	case *ast.ObjectLiteral:
		for _, entry := range owner.Value {
			if key, value := property(entry); key == name {
				return value
			}
		}
	case *ast.ClassLiteral:
		for _, element := range owner.Body {
			if method, ok := element.(*ast.MethodDefinition); ok && method.Static && stringOf(method.Key) == name {
				return method.Body
			}
			if field, ok := element.(*ast.FieldDefinition); ok && field.Static && stringOf(field.Key) == name {
				return field.Initializer
			}
		}
	}
	return nil
}

func (s *script) missing(entry, function string) error {
	return refusal.BadInput("function-missing", fmt.Sprintf("%s has no top-level function %s", entry, function),
		"name a function that is declared or exported there; `default` is the default export, and OWNER.METHOD a static method")
}

func parametersOf(function ast.Node) *ast.ParameterList {
	switch literal := function.(type) {
	case *ast.FunctionLiteral:
		return literal.ParameterList
	case *ast.ArrowFunctionLiteral:
		return literal.ParameterList
	}
	return nil
}
