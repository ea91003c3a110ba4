package bundle

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/evanw/esbuild/pkg/api"

	"repoatlas/plugins/verifier/internal/model/language"
)

// The parameters of an instrumented loader, in order.
const (
	// thrownHook is an object whose value is set to each thing that the code itself throws.
	thrownHook = "__repoatlas_thrown"
	// caughtHook is handed each value that the code catches, and whether the clause looks at it.
	caughtHook = "__repoatlas_caught"
	// powerHook stands for the ** operator.
	powerHook = "__pow"
)

// Hooks says which of an instrumented loader's parameters it uses.
type Hooks struct{ Thrown, Caught, Power bool }

// Instrument lets the model see what the engine would hide: who raised an error, and each use of **.
func (s Script) Instrument() (loader string, hooks Hooks, err error) {
	lowered := api.Transform("return "+s.Loader, api.TransformOptions{
		Supported: map[string]bool{"exponent-operator": false, "optional-catch-binding": false}, LogLevel: api.LogLevelSilent,
	})
	if len(lowered.Errors) > 0 {
		return "", hooks, language.Refuse("syntax", "cannot be run on its own (%s)", lowered.Errors[0].Text)
	}
	code, power := strings.CutPrefix(string(lowered.Code), "var "+powerHook+" = Math.pow;\n")
	text, block, err := parse(code)
	if err != nil {
		return "", hooks, language.Refuse("syntax", "cannot be run on its own (%v)", err)
	}
	hooks.Power = power
	function := block.List[0].(*ast.ReturnStatement).Argument.(*ast.FunctionLiteral)

	type insertion struct {
		offset int
		text   string
	}
	insertions := []insertion{{int(function.ParameterList.Opening), thrownHook + ", " + caughtHook + ", " + powerHook}}
	walk(function, func(node ast.Node, _ ancestors) {
		switch node := node.(type) {
		case *ast.ThrowStatement:
			// The end of an expression is not known exactly, and an assignment needs none.
			hooks.Thrown = true
			insertions = append(insertions, insertion{offsetOf(node) + len("throw"), " " + thrownHook + ".value ="})
		case *ast.CatchStatement:
			hooks.Caught = true
			insertions = append(insertions, insertion{int(node.Body.LeftBrace), caughtCall(node)})
		}
	})
	slices.SortFunc(insertions, func(a, b insertion) int { return a.offset - b.offset })
	var out strings.Builder
	from := offsetOf(function)
	for _, insert := range insertions {
		out.WriteString(text[from:insert.offset] + insert.text)
		from = insert.offset
	}
	return "(" + out.String() + text[from:function.Body.RightBrace] + ")", hooks, nil
}

func caughtCall(clause *ast.CatchStatement) string {
	name := nameOf(clause.Parameter)
	if name == "" { // a pattern hides the value, so it is taken for the engine's
		return caughtHook + "({}, true);"
	}
	looks := "false"
	walk(clause.Body, func(node ast.Node, _ ancestors) {
		if nameOf(node) == name {
			looks = "true"
		}
	})
	return caughtHook + "(" + name + ", " + looks + ");"
}
