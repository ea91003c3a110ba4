// Package realm runs a bundled function in goja, and stops wherever the answer would say more about
// the engine or the machine than about the function.
package realm

import (
	"errors"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"repoatlas/plugins/verifier/internal/model/javascript/bundle"
	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/domain"
)

// maxCallDepth is below what Node.js allows, so that a pass never rests on a deeper stack.
const maxCallDepth = 5000

// A Template makes realms, from any goroutine.
type Template struct {
	script  bundle.Script
	loader  *goja.Program
	hooks   bundle.Hooks
	spelled guards
}

// Compile prepares a script. The error is a *language.Stop.
func Compile(script bundle.Script) (*Template, error) {
	instrumented, hooks, err := script.Instrument()
	if err != nil {
		return nil, err
	}
	loader, err := compile(instrumented)
	return &Template{script: script, loader: loader, hooks: hooks, spelled: guardsNamedIn(script.Loader)}, err
}

func compile(code string) (*goja.Program, error) {
	program, err := goja.Compile("", code, false)
	if err != nil {
		return nil, language.Refuse("syntax", "uses syntax that the model's engine lacks (%v)", err)
	}
	return program, nil
}

// A Realm is one set of globals, with the code loaded.
type Realm struct {
	*Template
	vm       *goja.Runtime
	function goja.Value
	call     goja.Callable
	receiver goja.Value
	thrown   []goja.Value // by the code itself, in this call
}

// Load returns the function in a new realm. Setting every guard costs more than most calls, so
// without all only those that the code spells out are set.
func (t *Template) Load(all bool) (*Realm, error) { return t.load(t.loader, all) }

// Body returns the function's own text, as the language gives it.
func (t *Template) Body() (body string, err error) {
	plain, err := compile(t.script.Loader)
	if err != nil {
		return "", err
	}
	r, err := t.load(plain, false)
	if err != nil {
		return "", err
	}
	defer r.settle(&err)
	return r.function.String(), nil
}

func (t *Template) load(program *goja.Program, all bool) (r *Realm, err error) {
	r = &Realm{Template: t, vm: goja.New()}
	defer func() {
		if stop, stopped := errors.AsType[*language.Stop](err); stopped {
			stop.Fatal, stop.Detail = true, stop.Detail+" as its file loads"
		}
	}()
	defer r.settle(&err)
	r.vm.SetMaxCallStackSize(maxCallDepth)
	if all {
		r.guard(allGuards())
	} else {
		r.guard(t.spelled)
	}
	loader, err := r.vm.RunProgram(program)
	if err != nil {
		return r, r.doubt(err)
	}
	load, _ := goja.AssertFunction(loader)
	pair, err := load(goja.Undefined(), r.hookValues()...)
	if err != nil {
		return r, r.doubt(err)
	}
	r.function, r.receiver = pair.(*goja.Object).GetIdx(0), pair.(*goja.Object).GetIdx(1)
	if r.receiver == nil {
		r.receiver = goja.Undefined()
	}
	var callable bool
	if r.call, callable = goja.AssertFunction(r.function); !callable {
		return r, language.Refuse("not-a-function", "turns out not to be a function")
	}
	return r, nil
}

// Call implements language.Function.
func (r *Realm) Call(arguments []*domain.Value, outputs []uint32) (seen language.Observation, err error) {
	defer r.settle(&err)
	r.thrown = r.thrown[:0]
	values := make([]goja.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = r.make(argument)
	}
	result, err := r.call(r.receiver, values...)
	exception, threw := err.(*goja.Exception)
	if threw && r.isOwn(exception.Value()) {
		result = exception.Value()
	} else if err != nil {
		return seen, r.doubt(err)
	}
	var memory []string
	for _, position := range outputs {
		memory = append(memory, r.spell(values[position]))
	}
	return language.Observe(threw, r.spell(result), memory), nil
}

// settle ends what a guard began. A guard panics with a value that is not goja's, which no catch
// or finally clause of the code can see.
func (r *Realm) settle(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *language.Stop:
		*err = cause
	case *goja.Exception, *goja.StackOverflowError, goja.Value:
		*err = language.Refuse("incomparable", "gives a value that throws when it is read")
	default:
		*err = &language.Stop{Result: language.Error, Cause: "engine-fault", Detail: "makes the model's engine fail", Fatal: true}
	}
}

func (r *Realm) doubt(err error) *language.Stop {
	if exception, ok := err.(*goja.Exception); ok {
		if r.isOwn(exception.Value()) {
			return language.Doubt("load-failed", "throws %s", r.spell(exception.Value()))
		}
		return language.Doubt("engine-error", "makes the engine raise %s", exception.Value())
	}
	return language.Doubt("stack-exhausted", "nests calls more than %s deep", domain.Count(maxCallDepth))
}

func (r *Realm) isOwn(thrown goja.Value) bool { return slices.ContainsFunc(r.thrown, thrown.SameAs) }

func (r *Realm) hookValues() []goja.Value {
	values := []goja.Value{goja.Undefined(), goja.Undefined(), goja.Undefined()}
	if r.hooks.Thrown {
		values[0] = r.vm.NewDynamicObject(throwLog{r})
	}
	if r.hooks.Caught {
		values[1] = r.vm.ToValue(r.caught)
	}
	if r.hooks.Power {
		values[2] = r.vm.ToValue(r.power)
	}
	return values
}

type throwLog struct{ *Realm }

func (log throwLog) Set(_ string, value goja.Value) bool {
	const remembered = 16 // one that was thrown longer ago passes for the engine's
	log.thrown = append(log.thrown[max(0, len(log.thrown)-remembered):], value)
	return true
}
func (throwLog) Get(string) goja.Value { return nil }
func (throwLog) Has(string) bool       { return false }
func (throwLog) Delete(string) bool    { return false }
func (throwLog) Keys() []string        { return nil }

// caught keeps a catch clause from turning a gap in the engine into a result. Malformed JSON and
// URIs are errors in every engine, and only their wording differs.
func (r *Realm) caught(call goja.FunctionCall) goja.Value {
	thrown, looks := call.Argument(0), call.Argument(1).ToBoolean()
	if r.isOwn(thrown) {
		return goja.Undefined()
	}
	if object, ok := thrown.(*goja.Object); ok && !looks && object.ClassName() == "Error" {
		stack := object.Get("stack").String()
		if strings.HasPrefix(stack, "URIError") || strings.HasPrefix(stack, "SyntaxError") && strings.Contains(stack, "\tat parse (native)") {
			return goja.Undefined()
		}
	}
	panic(language.Doubt("engine-error", "catches an error that the engine raised (%s)", thrown))
}
