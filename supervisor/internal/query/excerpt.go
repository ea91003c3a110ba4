package query

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"repoatlas/supervisor/internal/snapshot"
)

const (
	excerptBytes    = 200
	signatureBytes  = 200
	sourceLineBytes = 240
	maxCommentLines = 12
)

// excerpt quotes a line, or of a long one the part around a byte offset into it.
func excerpt(line string, at, limit int) string {
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	line, at = strings.TrimSpace(line), at-indent
	if start := min(at-limit/3, len(line)-limit); start > 0 && at > limit*2/3 {
		for start < len(line) && !utf8.RuneStart(line[start]) {
			start++
		}
		line = "…" + line[start:min(len(line), start+2*limit)]
	}
	return strings.ReplaceAll(snapshot.Clip(line, limit), "\t", " ")
}

// offsetOfColumn turns a one-based column in UTF-16 units into a byte offset.
func offsetOfColumn(line string, column int) int {
	for offset, r := range line {
		if column -= utf16.RuneLen(r); column < 1 {
			return offset
		}
	}
	return len(line)
}

var signatureTidier = strings.NewReplacer(", )", ")", "( ", "(", " )", ")", ", >", ">", "< ", "<", ", }", " }")

// signature puts a declaration's head on one line, without its comments and annotations.
func signature(file *snapshot.File, d *snapshot.Declaration, limit int) string {
	var words []string
	size := 0
	for line := range strings.Lines(snapshot.Clip(file.Text[d.Start:d.SignatureEnd], 16*signatureBytes)) {
		line = strings.TrimSpace(line)
		annotation := size == 0 && (strings.HasPrefix(line, "@") || strings.HasPrefix(line, "#[")) && !strings.Contains(line, " "+d.Name)
		if size > 2*limit || annotation || isComment(line) && !strings.Contains(line, d.Name+"(") {
			continue
		}
		line, _, _ = strings.Cut(line, " // ")
		words = append(words, strings.Fields(line)...)
		size += len(line)
	}
	head := strings.TrimRight(signatureTidier.Replace(strings.Join(words, " ")), " {=:;,")
	head = strings.TrimPrefix(strings.TrimSuffix(head, " =>"), "export ")
	if head = snapshot.Clip(head, limit); !strings.Contains(head, d.Name) {
		return snapshot.Clip(d.Kind+" "+d.Name, limit)
	}
	return head
}

func isComment(trimmed string) bool {
	for _, mark := range [...]string{"//", "/*", "* ", "*/", "# "} {
		if strings.HasPrefix(trimmed, mark) {
			return true
		}
	}
	return trimmed == "*" || trimmed == "#"
}

// enclosing names the innermost declaration that holds a byte offset. A value on one line speaks for itself.
func enclosing(file *snapshot.File, offset int) string {
	var inner *snapshot.Declaration
	for i := range file.Declarations {
		d := &file.Declarations[i]
		if int(d.Start) > offset || offset >= int(d.End) || inner != nil && d.Start < inner.Start {
			continue
		}
		if value := d.Kind == "variable" || d.Kind == "constant"; !value || file.LineAt(int(d.End)-1) > int(d.Line) {
			inner = d
		}
	}
	if inner == nil {
		return ""
	}
	return shownName(inner.QualifiedName())
}

// A Passage is some whole lines of a file. Very long lines are cut.
type Passage struct {
	StartLine int    `json:"startLine"`
	EndLine   int    `json:"endLine"`
	Text      string `json:"text"`
}

func passage(file *snapshot.File, from, to int) Passage {
	p := Passage{StartLine: max(from, 1), EndLine: min(to, file.LineCount())}
	var text strings.Builder
	for line := p.StartLine; line <= p.EndLine; line++ {
		text.WriteString(snapshot.Clip(file.Line(line), sourceLineBytes))
		text.WriteByte('\n')
	}
	p.Text = text.String()
	return p
}

// commentStart returns the first line of the comment that stands right above a line. Of a long
// comment it returns the line itself: the code matters more.
func commentStart(file *snapshot.File, line int) int {
	for start := line; line-start <= maxCommentLines; start-- {
		if !isComment(strings.TrimSpace(file.Line(start - 1))) {
			return start
		}
	}
	return line
}
