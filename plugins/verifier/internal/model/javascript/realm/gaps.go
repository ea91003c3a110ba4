package realm

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"repoatlas/plugins/verifier/internal/model/language"
)

func native(function goja.Value) func(goja.FunctionCall) goja.Value {
	return function.Export().(func(goja.FunctionCall) goja.Value)
}

// guardReflection stops code that looks at the engine, where goja would answer and Node.js answer otherwise.
func (r *Realm) guardReflection() {
	global, functions := r.vm.GlobalObject(), r.prototypeOf("Function")
	_ = global.Delete("GoError")
	_ = global.Set("globalThis", r.vm.NewDynamicObject(knownGlobals{outsideWorld{r.script.Withheld}, global}))

	constructor := r.vm.ToValue(func(goja.ConstructorCall) *goja.Object {
		panic(language.Refuse("eval", "calls the Function constructor, whose code cannot be pinned"))
	}).(*goja.Object)
	_ = constructor.DefineDataProperty("name", r.vm.ToValue("Function"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = constructor.Set("prototype", functions)
	_ = functions.Set("constructor", constructor)
	_ = global.Set("Function", constructor)

	source := native(functions.Get("toString"))
	_ = functions.Set("toString", func(call goja.FunctionCall) goja.Value {
		text := source(call)
		if !strings.HasSuffix(text.String(), "{ [native code] }") {
			panic(language.Refuse("syntax", "reads a function's text, which bundling rewrites"))
		}
		return text
	})

	for name := range strings.FieldsSeq("$1 $2 $3 $4 $5 $6 $7 $8 $9 $_ $& $+ $` $' input lastMatch lastParen leftContext rightContext") {
		getter := r.refusing(language.Refuse("unknown-global", "reads RegExp.%s, which is outside the model", name))
		_ = r.vm.Get("RegExp").(*goja.Object).DefineAccessorProperty(name, getter, nil, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
}

// knownGlobals stands for globalThis, so that asking for its own properties stops the run too.
type knownGlobals struct {
	outsideWorld
	global *goja.Object
}

func (k knownGlobals) Get(name string) goja.Value { return k.global.Get(name) }
func (k knownGlobals) Has(name string) bool       { return k.global.Get(name) != nil }
func (k knownGlobals) Delete(name string) bool    { return k.global.Delete(name) == nil }
func (k knownGlobals) Set(name string, value goja.Value) bool {
	return k.global.Set(name, value) == nil
}

// mendSort replaces a method that takes a comparator. goja's own reads a result of -0 as "before".
func (r *Realm) mendSort(owner *goja.Object, name string) {
	original := native(owner.Get(name))
	_ = owner.Set(name, func(call goja.FunctionCall) goja.Value {
		compare, given := goja.AssertFunction(call.Argument(0))
		if !given {
			return original(call)
		}
		// With every pair tied, the original only copies, and moves holes and undefined to the end.
		tied := r.vm.ToValue(func(goja.FunctionCall) goja.Value { return r.vm.ToValue(0) })
		array := original(goja.FunctionCall{This: call.This, Arguments: []goja.Value{tied}}).ToObject(r.vm)
		var items []goja.Value
		for i := range array.Get("length").ToInteger() {
			item := array.GetIdx(i)
			if item == nil || goja.IsUndefined(item) {
				break
			}
			items = append(items, item)
		}
		insertionSort(items, func(a, b goja.Value) bool {
			order, err := compare(goja.Undefined(), a, b)
			if err != nil {
				panic(err)
			}
			return order.ToFloat() < 0
		})
		for i, item := range items {
			_ = array.Set(strconv.Itoa(i), item)
		}
		return array
	})
}

// insertionSort compares in the order that Node.js does for a short array, so that even a comparator
// that contradicts itself gives the same result.
func insertionSort(items []goja.Value, before func(a, b goja.Value) bool) {
	if len(items) < 2 {
		return
	}
	run, falling := 2, before(items[1], items[0])
	for run < len(items) && before(items[run], items[run-1]) == falling {
		run++
	}
	if falling {
		slices.Reverse(items[:run])
	}
	for ; run < len(items); run++ {
		item := items[run]
		at := sort.Search(run, func(i int) bool { return before(item, items[i]) })
		copy(items[at+1:run+1], items[at:run])
		items[at] = item
	}
}
