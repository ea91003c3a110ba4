package decode

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

func encode(t *testing.T, label, text string) []byte {
	t.Helper()
	named, err := htmlindex.Get(label)
	if err != nil {
		t.Fatal(err)
	}
	data, err := named.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTextIsReadAsItWasWritten(t *testing.T) {
	for _, test := range [][2]string{
		{"utf-8", "\ufeff// café 订单"},
		{"utf-16le", "\ufeff// 订单 😀"}, {"utf-16be", "\ufeff// 订单"},
		{"utf-16le", "// café"}, {"utf-16be", "// café"}, {"utf-16le", "// " + strings.Repeat("café ", 2000)},
		{"latin1", "// café"}, {"latin1", "// Größe für Müller, à côté"}, {"latin1", "// don’t say “déjà vu”"}, {"latin1", "// informação"},
		{"gbk", "// 订单"}, {"gbk", "// 计算订单的总价，包括运费和折扣。"}, {"big5", "// 計算訂單的總價，包括運費和折扣。"},
		{"shift_jis", "// 注文の合計を表示する"}, {"euc-jp", "// 注文の合計を表示する"}, {"euc-kr", "// 주문의 합계를 계산하여 표시합니다"},
		{"windows-1251", "// Считает сумму заказа"},
		{"koi8-r", "# -*- coding: koi8-r -*-\n# Сумма"}, {"iso-8859-2", `<?xml version="1.0" encoding="ISO-8859-2"?> żółć`},
	} {
		written := test[1] + "\r\nimport './b'\rend\n"
		want := strings.TrimPrefix(test[1], "\ufeff") + "\nimport './b'\nend\n"
		data := encode(t, test[0], written)
		if IsBinary(data) {
			t.Errorf("%s %.30q is taken for binary", test[0], test[1])
		}
		if got := string(Text(data)); got != want {
			t.Errorf("%s: got %.80q, want %.80q", test[0], got, want)
		}
	}
}

func TestStrayBytesLeaveTheRestAlone(t *testing.T) {
	padding := strings.Repeat("x", 300)
	data := []byte("订单 caf\xe9 " + padding)
	if got := string(Text(data)); got != "订单 café "+padding {
		t.Errorf("got %q", got)
	}
	if data = []byte(padding + "join('\x00')"); IsBinary(data) || string(Text(data)) != padding+"join('\ufffd')" {
		t.Errorf("one NUL gave %q", Text(data))
	}
}

func TestBinaryData(t *testing.T) {
	noise := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range [][]byte{
		noise, bytes.ReplaceAll(noise, []byte{0}, nil), make([]byte, 100), []byte("abc\x00def"), []byte("\x7fELF\x02\x01\x01\x00"),
		[]byte("\xff\xfe\x01\x00\x02\x00"),
	} {
		if !IsBinary(data) {
			t.Errorf("%.20q is taken for text", data)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"a\r\r\nb", "\xff\xfea", "\xff\xfe\x00\x00a", "\xef\xbb\xbf\xef\xbb\xbf", "coding: utf-16 \xe9", "\x82\xa0\x82", "a\x00b\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		IsBinary(data)
		if text := Text(bytes.Clone(data)); !utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00") {
			t.Errorf("got %q", text)
		}
	})
}
