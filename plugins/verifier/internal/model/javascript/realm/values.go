package realm

import (
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/domain"
)

const (
	maxValueBytes = 1 << 20
	maxValueDepth = 200
)

func (r *Realm) make(value *domain.Value) goja.Value {
	switch value.Kind {
	case domain.Null:
		return goja.Null()
	case domain.Boolean:
		return r.vm.ToValue(value.Number != 0)
	case domain.Number:
		return r.vm.ToValue(value.Number)
	case domain.BigInt:
		whole, _ := new(big.Int).SetString(strings.TrimSuffix(value.Text, "n"), 10)
		return r.vm.ToValue(whole)
	case domain.String:
		return goja.StringFromUTF16(value.Units)
	case domain.Object:
		object := r.vm.NewObject()
		for i, key := range value.Keys {
			_ = object.DefineDataProperty(key, r.make(value.Items[i]), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
		}
		return object
	case domain.Array:
		items := make([]any, len(value.Items))
		for i, item := range value.Items {
			items[i] = r.make(item)
		}
		if value.Class == "" {
			return r.vm.NewArray(items...)
		}
		typed, err := r.vm.New(r.vm.Get(value.Class), r.vm.NewArray(items...))
		if err != nil {
			panic(err)
		}
		return typed
	}
	return goja.Undefined()
}

// spell writes a value so that two have the same text only if no caller could tell them apart,
// identity aside. What cannot be written so is refused. driver.cjs must write the same.
func (r *Realm) spell(value goja.Value) string {
	if _, composite := value.(*goja.Object); !composite {
		return spellPrimitive(value)
	}
	s := speller{Realm: r}
	s.write(value)
	return s.out.String()
}

func spellPrimitive(value goja.Value) string {
	switch value := value.(type) {
	case nil:
		return "undefined"
	case goja.String:
		units := make([]uint16, value.Length())
		if len(units) > maxValueBytes {
			panic(tooLarge())
		}
		for i := range units {
			units[i] = value.CharAt(i)
		}
		return domain.StringText(units)
	case *goja.Symbol:
		panic(incomparable("a symbol"))
	}
	switch {
	case goja.IsNumber(value):
		return domain.NumberText(value.ToFloat())
	case goja.IsBigInt(value):
		return value.String() + "n"
	}
	return value.String()
}

func incomparable(what string) *language.Stop {
	return language.Refuse("incomparable", "gives %s, which cannot be compared by value", what)
}

func tooLarge() *language.Stop { return incomparable("a value that is too large or too deep") }

type speller struct {
	*Realm
	out  strings.Builder
	open []*goja.Object
}

func (s *speller) write(value goja.Value) {
	object, composite := value.(*goja.Object)
	switch {
	case s.out.Len() > maxValueBytes || len(s.open) > maxValueDepth:
		panic(tooLarge())
	case !composite:
		s.out.WriteString(spellPrimitive(value))
	case slices.Contains(s.open, object):
		s.out.WriteString("<cycle " + strconv.Itoa(slices.Index(s.open, object)) + ">")
	default:
		s.open = append(s.open, object)
		s.writeObject(object)
		s.open = s.open[:len(s.open)-1]
	}
}

func (s *speller) writeObject(object *goja.Object) {
	if _, callable := goja.AssertFunction(object); callable {
		panic(incomparable("a function"))
	}
	kind := object.ExportType()
	if kind == reflect.TypeFor[goja.Proxy]() || len(object.Symbols()) > 0 {
		panic(incomparable("a proxy, or an object with symbols for keys"))
	}
	prototype, keys := object.Prototype(), object.GetOwnPropertyNames()
	class := s.classOf(prototype)
	switch {
	case object.ClassName() == "Error":
		s.out.WriteString(s.errorClass(object) + "(")
		s.write(object.Get("name"))
		s.out.WriteString(", ")
		s.write(object.Get("message"))
		s.out.WriteString(")")
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == "stack" || key == "message" || key == "name" })
	case object.ClassName() == "Array" && class == "Array":
		keys = s.writeElements(object, keys, "[", "]")
	case kind != nil && kind.Kind() == reflect.Slice && strings.HasSuffix(class, "Array"):
		keys = s.writeElements(object, keys, class+".of(", ")")
	case kind != nil && kind.Kind() == reflect.Slice && (class == "Map" || class == "Set"):
		s.out.WriteString("new " + class + "([")
		separator := ""
		s.vm.ForOf(object, func(entry goja.Value) bool {
			s.out.WriteString(separator)
			s.write(entry)
			separator = ", "
			return true
		})
		s.out.WriteString("])")
	case object.ClassName() == "RegExp" && class == "RegExp":
		s.out.WriteString("RegExp(" + spellPrimitive(object.Get("source")) + ", " + spellPrimitive(object.Get("flags")) + ")")
	case object.ClassName() == "Object" && (class == "Object" || prototype == nil):
		if prototype == nil {
			s.out.WriteString("<no prototype> ")
		}
		s.writeFields(object, keys)
		return
	default:
		panic(incomparable("a promise, an iterator or an instance of a class"))
	}
	if len(keys) > 0 {
		slices.Sort(keys) // engines order those of a match differently
		s.out.WriteString(" with ")
		s.writeFields(object, keys)
	}
}

// classOf names the built-in whose prototype this is.
func (s *speller) classOf(prototype *goja.Object) string {
	name := constructorName(prototype)
	if name == "Object" || name == "Map" || name == "Set" || name == "RegExp" || strings.HasSuffix(name, "Array") {
		if _, withheld := s.script.Withheld[name]; !withheld && s.prototypeOf(name) == prototype {
			return name
		}
	}
	return ""
}

// errorClass drops the digits and underscores that the linker adds to keep names apart.
func (s *speller) errorClass(object *goja.Object) string {
	return strings.TrimLeft(strings.TrimRight(constructorName(object.Prototype()), "0123456789"), "_")
}

func constructorName(prototype *goja.Object) string {
	if prototype != nil {
		if constructor, ok := prototype.Get("constructor").(*goja.Object); ok {
			if name, ok := constructor.Get("name").(goja.String); ok {
				return name.String()
			}
		}
	}
	return ""
}

// writeElements returns the keys that are left.
func (s *speller) writeElements(object *goja.Object, keys []string, opening, closing string) []string {
	s.out.WriteString(opening)
	for i := range object.Get("length").ToInteger() {
		if i > 0 {
			s.out.WriteString(", ")
		}
		if len(keys) > 0 && keys[0] == strconv.FormatInt(i, 10) {
			s.write(object.GetIdx(i))
			keys = keys[1:]
		} else if s.out.WriteString("<hole>"); s.out.Len() > maxValueBytes {
			panic(tooLarge())
		}
	}
	s.out.WriteString(closing)
	return slices.DeleteFunc(keys, func(key string) bool { return key == "length" })
}

func (s *speller) writeFields(object *goja.Object, keys []string) {
	enumerable := map[string]bool{}
	for _, key := range object.Keys() {
		enumerable[key] = true
	}
	s.out.WriteString("{")
	for i, key := range keys {
		if i > 0 {
			s.out.WriteString(", ")
		}
		if !enumerable[key] {
			s.out.WriteString("<hidden> ")
		}
		s.out.WriteString(spellPrimitive(s.vm.ToValue(key)) + ": ")
		if strings.ContainsRune(key, '\uFFFD') { // it may stand for a lone surrogate, and so for another key
			panic(incomparable("an object with a key that is not well-formed Unicode"))
		}
		s.write(object.Get(key))
	}
	s.out.WriteString("}")
}
