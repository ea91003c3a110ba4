package redact

import "bytes"

var (
	armourBytes = classOf(upperBytes + digitBytes + " ")
	// keyGlue stands between the lines of a key in source, comments, YAML and JSON.
	keyGlue = classOf(spaceBytes + quoteBytes + `\+,.#*>/`)
	dash    = classOf("- ")
)

// privateKey redacts the encoded lines after a BEGIN line, whether or not an END line follows.
// What stands between them is left, since it may be the quotes and operators of a program.
func (s *scanner) privateKey(keyword, from int) {
	label := s.text[s.skipBack(keyword, armourBytes, 32):keyword]
	if keyword < s.noKeyBefore || !bytes.Contains(label, []byte("BEGIN")) {
		return
	}
	last := s.skip(s.skip(from, armourBytes, len(" BLOCK")), dash, 6)
	at, lastWasFull := last, false
	for at < len(s.text) && at-last < reach && !s.has(at, "----") {
		end := s.skipAll(at, base64Bytes)
		switch line := s.text[at:end]; {
		case s.text[at] == '\\':
			end = at + 2
		case len(line) == 0:
			end = at + 1
		case keyGlue.all(line):
		case len(line) >= 20 && !readsAsWords(line), s.isShortKeyLine(last, at, end, lastWasFull):
			s.add(at, end)
			last, lastWasFull = end, len(line) >= 40 && line[len(line)-1] != '='
		}
		at = end
	}
	s.noKeyBefore = at
}

// isShortKeyLine tells a key's last line from a variable that is joined to its armour.
func (s *scanner) isShortKeyLine(last, start, end int, lastWasFull bool) bool {
	if s.skipGlue(last) < start || quote.count(s.text[last:start])%2 != 0 {
		return false
	}
	next := s.skipGlue(end)
	endsKey := s.has(next, "----") || s.at(next) == '='
	endsLine := !inLine[s.at(end)] || quote[s.at(end)] || s.at(end) == '\\'
	return endsKey || endsLine && (lastWasFull && !lower.all(s.text[start:end]) || end-start >= 40)
}

func (s *scanner) skipGlue(i int) int {
	for stop := i + reach; i < stop && keyGlue[s.at(i)]; i++ {
		if s.at(i) == '\\' {
			i++
		}
	}
	return i
}
