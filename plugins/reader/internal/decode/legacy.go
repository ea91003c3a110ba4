package decode

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// declaration matches how Python, Ruby, XML, HTML and CSS name their encoding.
var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:coding|charset)\s*[:= ]\s*["']?([\w-]+)`)
})

// fromLegacy decodes text that is not UTF-8: by its own declaration, or else by a guess.
func fromLegacy(data []byte) []byte {
	if !mostlyUTF8(data) {
		for _, candidate := range append(declared(data), guesses(data)...) {
			text := convert(candidate, data)

			if !bytes.ContainsRune(text, utf8.RuneError) {
				return text
			}
		}
	}
	return withStrayBytes(data)
}

func declared(data []byte) []encoding.Encoding {
	found := declaration().FindSubmatch(data[:min(len(data), 256)])
	if found == nil {
		return nil
	}
	label := strings.ToLower(string(found[1]))
	namesUnicode := strings.HasPrefix(label, "u") && !strings.HasPrefix(label, "us") || strings.Contains(label, "unicode")
	for _, spelling := range []string{label, strings.ReplaceAll(label, "_", "-"), strings.ReplaceAll(label, "-", "")} {
		if named, err := htmlindex.Get(spelling); err == nil && !namesUnicode {
			return []encoding.Encoding{named}
		}
	}
	return nil
}

func mostlyUTF8(data []byte) bool {
	valid, stray := 0, 0
	for len(data) > 0 {
		_, width := utf8.DecodeRune(data)
		if width > 1 {
			valid++
		} else if data[0] >= utf8.RuneSelf {
			stray++
		}
		data = data[width:]
	}
	return valid >= stray
}

// withStrayBytes keeps what is UTF-8, and reads every other byte as Windows-1252.
func withStrayBytes(data []byte) []byte {
	text := make([]byte, 0, len(data)+len(data)/8)
	for len(data) > 0 {
		r, width := utf8.DecodeRune(data)
		if r == utf8.RuneError && width == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text, data = utf8.AppendRune(text, r), data[width:]
	}
	return text
}

// pairCounts sorts the two-byte characters of a text by the rows in which each encoding keeps its
// everyday characters.
type pairCounts struct {
	all, bothHigh, lowerCyrillic, shiftedKana, kana, hangul, simplified, traditional int
}

func countPairs(data []byte) (n pairCounts) {
	for i := 0; i+1 < len(data); i++ {
		lead, trail := data[i], data[i+1]
		if lead < utf8.RuneSelf {
			continue
		}
		i++
		inEUC, isSymbol := trail >= 0xa1, lead >= 0xa1 && lead <= 0xa3
		n.all++
		n.bothHigh += one(trail >= utf8.RuneSelf)
		n.lowerCyrillic += one(lead >= 0xe0 && trail >= 0xe0)
		n.shiftedKana += one(lead == 0x82 || lead == 0x83)
		n.kana += one(inEUC && (lead == 0xa4 || lead == 0xa5))
		n.hangul += one(inEUC && (isSymbol || lead >= 0xb0 && lead <= 0xc8))
		n.simplified += one(inEUC && (isSymbol || lead >= 0xb0 && lead <= 0xd7))
		n.traditional += one(lead >= 0xa1 && lead <= 0xc6 && trail >= 0x40)
	}
	return n
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

// guesses returns the likely encodings, best first. Western text has its accents one at a time, and gets none.
func guesses(data []byte) []encoding.Encoding {
	n := countPairs(data)
	var likely []encoding.Encoding
	for _, guess := range []struct {
		fits     bool
		encoding encoding.Encoding
	}{
		{n.shiftedKana*4 >= n.all, japanese.ShiftJIS},
		{n.lowerCyrillic*2 >= n.all && n.all >= 3, charmap.Windows1251},
		{n.kana*4 >= n.all && n.bothHigh == n.all, japanese.EUCJP},
		{n.hangul == n.all && n.all >= 10, korean.EUCKR},
		{n.simplified*10 >= n.all*8, simplifiedchinese.GB18030},
		{n.traditional*10 >= n.all*9, traditionalchinese.Big5},
		{n.bothHigh*10 >= n.all*8 && n.all >= 4, simplifiedchinese.GB18030},
	} {
		if guess.fits && n.all > 0 && (n.bothHigh*3 >= n.all || guess.encoding == japanese.ShiftJIS) {
			likely = append(likely, guess.encoding)
		}
	}
	return likely
}
