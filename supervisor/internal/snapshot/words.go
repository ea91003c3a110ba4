package snapshot

import "math/bits"

// A wordFilter is a Bloom filter of how a text's words begin, a sixteenth of the text's size. It
// lets a search pass over most files without reading them.
type wordFilter []uint64

const textBytesByFilterWord = 128

// prefixLengths are the beginnings that are recorded.
var prefixLengths = [...]int{3, 5, 7}

// What a byte can be in a word. Each byte outside ASCII counts as a digit does.
const (
	noWord = iota
	lowerCase
	upperCase
	otherWordByte
)

var byteClasses = func() (classes [256]uint8) {
	for b := range classes {
		switch {
		case 'a' <= b && b <= 'z':
			classes[b] = lowerCase
		case 'A' <= b && b <= 'Z':
			classes[b] = upperCase
		case '0' <= b && b <= '9' || b >= 0x80:
			classes[b] = otherWordByte
		}
	}
	return classes
}()

// MayHoldWord is false only if no word of the text begins with prefix, which is made of letters and
// digits. The case of ASCII letters does not matter. A word begins anywhere but at a small letter
// that follows a letter.
func (c *Content) MayHoldWord(prefix string) bool {
	c.wordsOnce.Do(func() { c.words = newWordFilter(c.Text) })
	var key uint64
	at := 0
	for _, length := range prefixLengths {
		if length > len(prefix) {
			break
		}
		key, at = extendKey(key, prefix[at:length]), length
		if word, bit := c.words.place(key); *word&bit == 0 {
			return false
		}
	}
	return true
}

func newWordFilter(text string) wordFilter {
	filter := make(wordFilter, len(text)/textBytesByFilterWord+4)
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && byteClasses[text[end]] != noWord {
			end++
		}
		for i := start; i+prefixLengths[0] <= end; i++ {
			insideCharacter := text[i]&0xc0 == 0x80
			if i == start || !insideCharacter && (byteClasses[text[i]] != lowerCase || byteClasses[text[i-1]] == otherWordByte) {
				filter.add(text[i:end])
			}
		}
		start = end
	}
	return filter
}

func (f wordFilter) add(word string) {
	var key uint64
	at := 0
	for _, length := range prefixLengths {
		if length > len(word) {
			return
		}
		key, at = extendKey(key, word[at:length]), length
		held, bit := f.place(key)
		*held |= bit
	}
}

func extendKey(key uint64, more string) uint64 {
	for i := range len(more) {
		key = key<<8 | uint64(more[i]|0x20)
	}
	return key
}

func (f wordFilter) place(key uint64) (word *uint64, bit uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	position, _ := bits.Mul64(key*goldenRatio, uint64(len(f))*64)
	return &f[position/64], 1 << (position % 64)
}
