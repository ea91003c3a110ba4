// Package decode turns a file's bytes into the text that an editor would show.
package decode

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// HeadBytes is how much of a file IsBinary looks at.
const HeadBytes = 8192

// marks are byte order marks. UTF-32's come first, since one of UTF-16's is a prefix of one of them.
var marks = []struct {
	prefix   string
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", littleEndian},
	{"\xfe\xff", bigEndian},
}

var (
	littleEndian = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	bigEndian    = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// IsBinary reports whether a file that starts with head is no text in any encoding.
func IsBinary(head []byte) bool {
	head = head[:min(len(head), HeadBytes)]
	if wide := wideEncoding(head); wide != nil {
		head = convert(wide, head)
		return controls(head)*20 > len(head)
	}
	// Source now and then holds a literal NUL, as a separator in a string.
	nuls := bytes.Count(head, []byte{0})
	if nuls*200 > len(head) {
		return true
	}
	return !validSoFar(head) && (nuls > 0 || controls(head)*20 > len(head))
}

// validSoFar allows head to end inside a character.
func validSoFar(head []byte) bool {
	if len(head) == HeadBytes {
		last := len(head) - 1
		for last > len(head)-utf8.UTFMax && !utf8.RuneStart(head[last]) {
			last--
		}
		head = head[:last]
	}
	return utf8.Valid(head)
}

func controls(text []byte) (n int) {
	for _, c := range text {
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			n++
		}
	}
	return n
}

// Text returns data as UTF-8 with no byte order mark and no NUL, and with every line ending in LF.
// It may reuse data's memory.
func Text(data []byte) []byte {
	const mark = "\ufeff"
	if wide := wideEncoding(data[:min(len(data), HeadBytes)]); wide != nil {
		data = convert(wide, data)
	}
	data = bytes.TrimPrefix(data, []byte(mark))
	if !utf8.Valid(data) {
		data = fromLegacy(data)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		data = bytes.ReplaceAll(data, []byte{0}, []byte("\ufffd"))
	}
	return withLineFeeds(data)
}

// wideEncoding recognises UTF-16 without a mark by its ASCII, whose NULs all fall on one side.
func wideEncoding(head []byte) encoding.Encoding {
	for _, mark := range marks {
		if bytes.HasPrefix(head, []byte(mark.prefix)) {
			return mark.encoding
		}
	}
	if len(head)%2 != 0 || bytes.IndexByte(head, 0) < 0 {
		return nil
	}
	little, big, units := 0, 0, len(head)/2
	for i := 0; i < len(head); i += 2 {
		switch first, second := head[i], head[i+1]; {
		case second == 0 && first >= '\t' && first <= '~':
			little++
		case first == 0 && second >= '\t' && second <= '~':
			big++
		}
	}
	switch {
	case little >= 2 && little*3 >= units && little > big*8:
		return littleEndian
	case big >= 2 && big*3 >= units && big > little*8:
		return bigEndian
	}
	return nil
}

// convert cannot fail: these decoders write U+FFFD for what they do not know.
func convert(from encoding.Encoding, data []byte) []byte {
	text, _ := from.NewDecoder().Bytes(data)
	return text
}

func withLineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	kept := text[:0]
	for {
		line, rest, found := bytes.Cut(text, []byte{'\r'})
		kept = append(kept, line...)
		if !found {
			return kept
		}
		kept, text = append(kept, '\n'), bytes.TrimPrefix(rest, []byte{'\n'})
	}
}
