package realm

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"repoatlas/plugins/verifier/internal/model/javascript/bundle"
	"repoatlas/plugins/verifier/internal/model/language"
)

// guards names the built-ins to replace or add.
type guards struct {
	math, locale, host                        []string
	sorts                                     []string
	date, eval, radix, stackTrace, reflection bool
}

// allGuards lists what the standard lets engines approximate, or leaves to the host.
func allGuards() guards {
	return guards{
		math:   strings.Fields("acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 pow sin sinh tan tanh"),
		locale: strings.Fields("localeCompare toLocaleLowerCase toLocaleUpperCase toLocaleString"),
		host:   slices.Clone(bundle.HostGlobals),
		sorts:  []string{"sort", "toSorted"},
		date:   true, eval: true, radix: true, stackTrace: true, reflection: true,
	}
}

func guardsNamedIn(code string) guards {
	all := allGuards()
	unnamed := func(name string) bool { return !strings.Contains(code, name) }
	named := guards{locale: slices.DeleteFunc(all.locale, unnamed), host: slices.DeleteFunc(all.host, unnamed), date: !unnamed("Date"), eval: !unnamed("eval")}
	named.radix, named.stackTrace, named.sorts = !unnamed("toString("), !unnamed("captureStackTrace"), slices.DeleteFunc(all.sorts, unnamed)
	if !unnamed("Math") {
		named.math = slices.DeleteFunc(all.math, unnamed)
	}
	return named
}

func (r *Realm) guard(wanted guards) {
	global := r.vm.GlobalObject()
	for _, name := range wanted.host {
		_ = global.Set(name, r.hostGlobal(name))
	}
	_ = global.SetPrototype(r.vm.NewDynamicObject(outsideWorld{r.script.Withheld}))
	r.vm.SetRandSource(func() float64 { panic(language.Refuse("randomness", "reads randomness (Math.random)")) })
	r.vm.SetTimeSource(func() time.Time { panic(clockRead()) })

	for _, name := range wanted.math {
		replacement := r.refusing(language.Refuse("inexact-math", "calls Math.%s, whose result differs between engines", name))
		if name == "pow" {
			replacement = r.vm.ToValue(func(call goja.FunctionCall) goja.Value {
				return r.vm.ToValue(exactPower(call.Argument(0).ToFloat(), call.Argument(1).ToFloat()))
			})
		}
		_ = global.Get("Math").(*goja.Object).Set(name, replacement)
	}
	for _, name := range wanted.locale {
		replacement := r.refusing(language.Refuse("locale", "calls %s, whose result depends on the locale", name))
		owners := []*goja.Object{r.prototypeOf("String")}
		if name == "toLocaleString" {
			owners = []*goja.Object{
				r.prototypeOf("Object"), r.prototypeOf("Number"), r.prototypeOf("BigInt"), r.prototypeOf("Array"), r.prototypeOf("Uint8Array").Prototype(),
			}
		}
		for _, owner := range owners {
			_ = owner.Set(name, replacement)
		}
	}
	if wanted.date {
		// Even a given date is read in the machine's time zone. `instanceof Date` still works.
		date := r.vm.ToValue(func(goja.ConstructorCall) *goja.Object { panic(clockRead()) }).(*goja.Object)
		for _, name := range []string{"now", "parse", "UTC"} {
			_ = date.Set(name, r.refusing(clockRead()))
		}
		_ = global.Set("Date", date)
	}
	if wanted.radix {
		r.guardRadix()
	}
	for _, name := range wanted.sorts {
		r.mendSort(r.prototypeOf("Array"), name)
		r.mendSort(r.prototypeOf("Uint8Array").Prototype(), name)
	}
	if wanted.stackTrace { // stack traces are not compared
		ignore := r.vm.ToValue(func(goja.FunctionCall) goja.Value { return goja.Undefined() })
		_ = global.Get("Error").(*goja.Object).DefineDataProperty("captureStackTrace", ignore, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	if wanted.reflection {
		r.guardReflection()
	}
	if wanted.eval {
		_ = global.Set("eval", r.refusing(language.Refuse("eval", "calls eval, whose code cannot be pinned")))
	}
}

// guardRadix lets only safe integers be written in another base: engines choose other digits for the rest.
func (r *Realm) guardRadix() {
	prototype := r.prototypeOf("Number")
	original := native(prototype.Get("toString"))
	_ = prototype.Set("toString", func(call goja.FunctionCall) goja.Value {
		text := original(call)
		if radix := call.Argument(0); !goja.IsUndefined(radix) && radix.ToInteger() != 10 {
			if number := math.Abs(call.This.ToFloat()); number > math.Trunc(number) || number > 1<<53 && !math.IsInf(number, 0) {
				panic(language.Refuse("inexact-math", "writes %v in base %d, which engines do differently", number, radix.ToInteger()))
			}
		}
		return text
	})
}

func clockRead() *language.Stop {
	return language.Refuse("clock", "reads the clock or the time zone (Date)")
}

func (r *Realm) prototypeOf(class string) *goja.Object {
	return r.vm.Get(class).(*goja.Object).Get("prototype").(*goja.Object)
}

func (r *Realm) refusing(stop *language.Stop) goja.Value {
	return r.vm.ToValue(func(goja.FunctionCall) goja.Value { panic(stop) })
}

// outsideWorld is the global object's prototype, and so is asked for every name that is unknown,
// even by typeof.
type outsideWorld struct{ withheld map[string]string }

func (o outsideWorld) Get(name string) goja.Value         { panic(o.refuse(name)) }
func (o outsideWorld) Has(name string) bool               { panic(o.refuse(name)) }
func (o outsideWorld) Set(name string, _ goja.Value) bool { panic(o.refuse(name)) }
func (outsideWorld) Delete(string) bool                   { return true }
func (outsideWorld) Keys() []string                       { panic(language.Refuse("unknown-global", "lists the globals")) }

func (o outsideWorld) refuse(name string) *language.Stop {
	origin, withheld := o.withheld[name]
	switch {
	case strings.HasPrefix(origin, "the import"):
		return language.Refuse("bare-import", "uses %s, which is outside the model", origin)
	case withheld:
		return language.Refuse("unknown-global", "reads %s (through %s), which is outside the model", origin, name)
	case name == "performance":
		return language.Refuse("clock", "reads the clock (performance)")
	}
	return language.Refuse("unknown-global", "reads %s, which is outside the model", name)
}

// power is the ** operator.
func (r *Realm) power(call goja.FunctionCall) goja.Value {
	base, exponent := call.Argument(0), call.Argument(1)
	if !goja.IsBigInt(base) || !goja.IsBigInt(exponent) {
		return r.vm.ToValue(exactPower(base.ToFloat(), exponent.ToFloat()))
	}
	times := exponent.Export().(*big.Int)
	if times.Sign() < 0 {
		panic(r.vm.NewTypeError("the exponent of a BigInt is negative"))
	}
	return r.vm.ToValue(new(big.Int).Exp(base.Export().(*big.Int), times, nil))
}

// exactPower answers only where no rounding is involved, and where the standard fixes the result.
func exactPower(base, exponent float64) float64 {
	switch {
	case exponent == 0:
		return 1
	case math.IsNaN(exponent) || math.Abs(base) == 1 && math.IsInf(exponent, 0):
		return math.NaN() // Go says 1
	case base == 0 || math.IsNaN(base) || math.IsInf(base, 0) || math.IsInf(exponent, 0):
		return math.Pow(base, exponent)
	}
	const widestExponent = 1100
	if exponent == math.Trunc(exponent) && math.Abs(exponent) <= widestExponent {
		if result := math.Pow(base, exponent); base == math.Trunc(base) && exponent > 0 && math.Abs(result) < 1<<53 {
			return result
		}
		ratio, times := new(big.Rat).SetFloat64(base), big.NewInt(int64(math.Abs(exponent)))
		if exponent < 0 {
			ratio.Inv(ratio)
		}
		ratio.SetFrac(new(big.Int).Exp(ratio.Num(), times, nil), new(big.Int).Exp(ratio.Denom(), times, nil))
		if result, exact := ratio.Float64(); exact {
			return result
		}
	}
	panic(language.Refuse("inexact-math", "raises %v to the power %v, which engines round differently", base, exponent))
}
