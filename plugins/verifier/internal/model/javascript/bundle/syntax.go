package bundle

import (
	"reflect"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/dop251/goja/token"
)

// parse reads text as the body of an async function, where a module's await is allowed.
func parse(body string) (text string, block *ast.BlockStatement, err error) {
	text = "async function _() {\n" + body + "}"
	program, err := parser.ParseFile(nil, "", text, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return "", nil, err
	}
	return text, program.Body[0].(*ast.FunctionDeclaration).Function.Body, nil
}

func offsetOf(node ast.Node) int { return int(node.Idx0()) - 1 }

// ancestors are the nodes around one, the nearest last.
type ancestors []ast.Node

func (a ancestors) parent() ast.Node {
	if len(a) == 0 {
		return nil
	}
	return a[len(a)-1]
}

// deferred reports whether the code here waits for a call.
func (a ancestors) deferred() bool {
	return slices.ContainsFunc(a, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
			return true
		case *ast.FieldDefinition:
			return !node.Static
		}
		return false
	})
}

// walk visits every node once, parents first. goja has no visitor of its own.
func walk(root ast.Node, visit func(ast.Node, ancestors)) {
	var around ancestors
	var descend func(reflect.Value)
	descend = func(value reflect.Value) {
		switch value.Kind() {
		case reflect.Interface:
			descend(value.Elem())
		case reflect.Slice:
			if value.Type() == reflect.TypeFor[[]*ast.VariableDeclaration]() { // repeats what the body holds
				return
			}
			for i := range value.Len() {
				descend(value.Index(i))
			}
		case reflect.Pointer:
			node, isNode := value.Interface().(ast.Node)
			if !isNode || value.IsNil() {
				return
			}
			visit(node, around)
			around = append(around, node)
			switch node := node.(type) {
			case *ast.PropertyShort:
				descend(reflect.ValueOf(&node.Name))
			case *ast.ForLoopInitializerLexicalDecl:
				descend(reflect.ValueOf(&node.LexicalDeclaration))
			}
			for i := range value.Elem().NumField() {
				descend(value.Elem().Field(i))
			}
			around = around[:len(around)-1]
		}
	}
	descend(reflect.ValueOf(root))
}

func nameOf(node ast.Node) string {
	if identifier, ok := node.(*ast.Identifier); ok && identifier != nil {
		return identifier.Name.String()
	}
	return ""
}

// member splits a.b, a["b"] and a[b]. The name is empty for the last.
func member(node ast.Node) (object ast.Expression, name string) {
	switch node := node.(type) {
	case *ast.DotExpression:
		return node.Left, node.Identifier.Name.String()
	case *ast.BracketExpression:
		return node.Left, stringOf(node.Member)
	}
	return nil, ""
}

func stringOf(node ast.Node) string {
	if literal, ok := node.(*ast.StringLiteral); ok {
		return literal.Value.String()
	}
	return ""
}

// assignment splits the statement `left = right`.
func assignment(node ast.Node) (left, right ast.Expression) {
	if statement, ok := node.(*ast.ExpressionStatement); ok {
		if assign, ok := statement.Expression.(*ast.AssignExpression); ok && assign.Operator == token.ASSIGN {
			return assign.Left, assign.Right
		}
	}
	return nil, nil
}

func bindingsOf(node ast.Node) []*ast.Binding {
	switch node := node.(type) {
	case *ast.VariableStatement:
		return node.List
	case *ast.LexicalDeclaration:
		return node.List
	case *ast.ForLoopInitializerVarDeclList:
		return node.List
	case *ast.ForIntoVar:
		return []*ast.Binding{node.Binding}
	}
	return nil
}

// boundBy lists the names that a declaration's target introduces.
func boundBy(target ast.Node) (names []string) {
	switch target := target.(type) {
	case *ast.Identifier:
		return []string{nameOf(target)}
	case *ast.AssignExpression:
		return boundBy(target.Left)
	case *ast.PropertyShort:
		return boundBy(&target.Name)
	case *ast.PropertyKeyed:
		return boundBy(target.Value)
	case *ast.ArrayPattern:
		for _, element := range target.Elements {
			names = append(names, boundBy(element)...)
		}
		return append(names, boundBy(target.Rest)...)
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			names = append(names, boundBy(property)...)
		}
		return append(names, boundBy(target.Rest)...)
	}
	return nil
}

// property splits `name: value` and `name`. The name is empty for anything else.
func property(node ast.Property) (name string, value ast.Expression) {
	switch node := node.(type) {
	case *ast.PropertyShort:
		return nameOf(&node.Name), &node.Name
	case *ast.PropertyKeyed:
		method, _ := node.Value.(*ast.FunctionLiteral)
		plainMethod := node.Kind == ast.PropertyKindMethod && !method.Async && !method.Generator
		if !node.Computed && (node.Kind == ast.PropertyKindValue || plainMethod) {
			return stringOf(node.Key), node.Value
		}
	}
	return "", nil
}
