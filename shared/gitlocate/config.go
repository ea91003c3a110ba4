package gitlocate

import (
	"strings"
)

// A config holds one file's values by "section.key" in lower case. A subsection is kept as "*",
// since nothing here depends on its name.
type config map[string][]string

// last is the value that Git would use.
func (c config) last(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// readConfig passes over what it does not understand. A strict parser would stop at the first odd
// alias and miss the includes below it; Git reports real errors itself, later.
func readConfig(path string) config {
	parsed, section := config{}, ""
	text := strings.ReplaceAll(strings.TrimPrefix(readPointer(path), "\ufeff"), "\r\n", "\n")
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimLeft(text, " \t\n") {
		if text[0] == '[' {
			section, text = cutSection(text[1:])
			continue
		}
		var entry string
		entry, text = cutEntry(text)
		if key, value, ok := strings.Cut(entry, "="); ok {
			key = section + "." + strings.ToLower(strings.TrimSpace(key))
			parsed[key] = append(parsed[key], strings.TrimSpace(value))
		}
	}
	return parsed
}

func cutSection(text string) (section, rest string) {
	end, quoted := 0, false
	for ; end < len(text) && text[end] != '\n' && (quoted || text[end] != ']'); end++ {
		switch text[end] {
		case '"':
			quoted = !quoted
		case '\\':
			end++
		}
	}
	section = strings.ToLower(text[:min(end, len(text))])
	if at := strings.IndexAny(section, " \t."); at >= 0 {
		section = section[:at] + ".*"
	}
	return section, text[min(end+1, len(text)):]
}

// cutEntry takes one logical line, without its quotes, escapes and comment.
func cutEntry(text string) (entry, rest string) {
	var out strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n', !quoted && (c == '#' || c == ';'):
			_, rest, _ = strings.Cut(text[i:], "\n")
			return out.String(), rest
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(text):
			if i++; text[i] != '\n' {
				out.WriteByte(text[i])
			}
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), ""
}
