package realm

import (
	"encoding/base64"
	"strings"

	"github.com/dop251/goja"

	"repoatlas/plugins/verifier/internal/model/language"
)

// hostGlobal makes one of bundle.HostGlobals, or returns nil.
func (r *Realm) hostGlobal(name string) goja.Value {
	switch name {
	case "btoa":
		return r.vm.ToValue(r.btoa)
	case "atob":
		return r.vm.ToValue(r.atob)
	case "TextEncoder":
		return r.vm.ToValue(r.newTextEncoder)
	}
	return nil
}

// The host would throw a DOMException, which the model has not got.
func rejectedBy(name string) *language.Stop {
	return language.Doubt("engine-error", "makes %s raise an error", name)
}

func (r *Realm) btoa(call goja.FunctionCall) goja.Value {
	var bytes []byte
	for _, character := range call.Argument(0).String() {
		if character > 0xff {
			panic(rejectedBy("btoa"))
		}
		bytes = append(bytes, byte(character))
	}
	return r.vm.ToValue(base64.StdEncoding.EncodeToString(bytes))
}

func (r *Realm) atob(call goja.FunctionCall) goja.Value {
	text := strings.NewReplacer(" ", "", "\t", "", "\n", "", "\f", "", "\r", "").Replace(call.Argument(0).String())
	encoding := base64.RawStdEncoding
	if strings.HasSuffix(text, "=") {
		encoding = base64.StdEncoding
	}
	bytes, err := encoding.DecodeString(text)
	if err != nil {
		panic(rejectedBy("atob"))
	}
	units := make([]uint16, len(bytes))
	for i, b := range bytes {
		units[i] = uint16(b)
	}
	return goja.StringFromUTF16(units)
}

func (r *Realm) newTextEncoder(goja.ConstructorCall) *goja.Object {
	encoder := r.vm.NewObject()
	_ = encoder.Set("encode", func(call goja.FunctionCall) goja.Value {
		var bytes []byte
		if !goja.IsUndefined(call.Argument(0)) {
			bytes = []byte(call.Argument(0).String()) // a lone surrogate becomes U+FFFD, as it should
		}
		encoded, err := r.vm.New(r.vm.Get("Uint8Array"), r.vm.ToValue(r.vm.NewArrayBuffer(bytes)))
		if err != nil {
			panic(err)
		}
		return encoded
	})
	_ = encoder.SetPrototype(r.vm.NewDynamicObject(outsideWorld{})) // its other members stop the run
	return encoder
}
