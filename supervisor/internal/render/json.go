// Package render writes an atlas as Markdown, Mermaid, JSON or HTML. In each, repository text stays text.
package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"slices"

	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/safetext"
)

// JSON streams the whole atlas, one entry of a list to a line.
func JSON(out io.Writer, a *atlas.Atlas) error {
	w := &jsonWriter{out: bufio.NewWriterSize(out, 256<<10), separator: "{\n"}
	w.encoder = json.NewEncoder(&w.scratch)
	w.encoder.SetEscapeHTML(false)

	w.field("version", atlas.Version)
	w.field("sessionId", a.Snapshot.SessionID)
	w.field("project", a.Project)
	writeList(w, "packages", slices.Values(a.Packages))
	writeList(w, "conclusions", slices.Values(a.Conclusions))
	writeList(w, "limitations", slices.Values(a.Limitations))
	w.field("coverage", a.Coverage)
	writeList(w, "nodes", a.Nodes())
	writeList(w, "edges", a.Edges())
	writeList(w, "ast", a.Parses())
	writeList(w, "evidence", a.Evidence())
	w.text("\n}\n")
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

// A jsonWriter keeps its first error.
type jsonWriter struct {
	out       *bufio.Writer
	encoder   *json.Encoder
	scratch   bytes.Buffer
	separator string
	err       error
}

func (w *jsonWriter) text(text string) {
	if w.err == nil {
		_, w.err = w.out.WriteString(text)
	}
}

func (w *jsonWriter) key(name string) {
	w.text(w.separator + `"` + name + `":`)
	w.separator = ",\n"
}

func (w *jsonWriter) field(name string, value any) {
	w.key(name)
	w.value(value)
}

func (w *jsonWriter) value(value any) {
	if w.scratch.Reset(); w.err == nil {
		w.err = w.encoder.Encode(value)
	}
	encoded := bytes.TrimSuffix(w.scratch.Bytes(), []byte("\n"))
	// JSON leaves DEL, C1 and direction controls raw, and safetext spells them as JSON escapes.
	if slices.ContainsFunc(encoded, func(b byte) bool { return b >= 0x7f }) {
		w.text(safetext.Line(string(encoded)))
	} else if w.err == nil {
		_, w.err = w.out.Write(encoded)
	}
}

func writeList[T any](w *jsonWriter, name string, items iter.Seq[T]) {
	w.key(name)
	w.text("[")
	separator := "\n"
	for item := range items {
		w.text(separator)
		if w.value(&item); w.err != nil {
			return
		}
		separator = ",\n"
	}
	w.text("]")
}
