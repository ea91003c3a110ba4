package snapshot

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Evidence is one observation at one place.
type Evidence struct {
	EvidenceID string `json:"evidenceId"`
	SourcePath string `json:"sourcePath"`
	// Locator is "line 12", or "file" for the file as a whole.
	Locator     string `json:"locator"`
	Line        int    `json:"line,omitempty"`
	Observation string `json:"observation"`
	Status      Status `json:"status"`
	// RedactionState is clean, redacted or not-applicable.
	RedactionState string `json:"redactionState"`
	// EvidenceKind is text or ast.
	EvidenceKind   string          `json:"evidenceKind"`
	ASTObservation *ASTObservation `json:"astObservation,omitempty"`
}

// An ASTObservation is what the parser saw.
type ASTObservation struct {
	// Kind is import, export, declaration, function, class, variable or call.
	Kind            string `json:"kind"`
	Line            int    `json:"line"`
	Column          int    `json:"column"`
	Summary         string `json:"summary"`
	Name            string `json:"name,omitempty"`
	ModuleSpecifier string `json:"moduleSpecifier,omitempty"`
}

// An evidence id spells out where it points, so that no table of them is kept: "ev-", a key made of
// the path and the text, and then nothing (the file), a line, or a letter with a line and column.
// It holds for as long as its file is unchanged.
var evidenceID = regexp.MustCompile(`^ev-([0-9a-f]{12})(?:-([1-9]\d{0,8})|-([ideu])(\d{1,9})\.(\d{1,9}))?$`)

type evidenceKey [6]byte

func newEvidenceKey(path string, sum [32]byte) evidenceKey {
	both := sha256.Sum256(append(sum[:], path...))
	return evidenceKey(both[:])
}

func (f *File) evidenceKey() evidenceKey {
	if f.HasText() {
		return f.key
	}
	return newEvidenceKey(f.Path, f.SHA256)
}

// FileID names the fact that the file is there.
func (f *File) FileID() string {
	key := f.evidenceKey()
	return "ev-" + hex.EncodeToString(key[:])
}

// LineID names a line of text.
func (f *File) LineID(line int) string { return f.FileID() + "-" + strconv.Itoa(line) }

// ImportID names one of the file's links.
func (f *File) ImportID(link *Link) string { return f.syntaxID("-i", link.Line, link.Column) }

// DeclarationID names one of the file's declarations.
func (f *File) DeclarationID(d *Declaration) string { return f.syntaxID("-d", d.Line, d.Column) }

// UseID names one of the file's uses.
func (f *File) UseID(use Use) string { return f.syntaxID("-u", use.Line, use.Column) }

func (f *File) syntaxID(kind string, line, column uint32) string {
	return f.FileID() + kind + strconv.Itoa(int(line)) + "." + strconv.Itoa(int(column))
}

// Locator puts a line in the words of Evidence.Locator.
func Locator(line int) string {
	if line == 0 {
		return "file"
	}
	return "line " + strconv.Itoa(line)
}

// FileEvidence says that a file is there.
func (s *Snapshot) FileEvidence(f *File) Evidence {
	observation := "the file exists"
	if !f.HasText() {
		observation += ", and was not read: " + f.Cause
	}
	return Evidence{
		EvidenceID: f.FileID(), SourcePath: f.Path, Locator: Locator(0), Observation: observation,
		Status: f.Status, RedactionState: "not-applicable", EvidenceKind: "text",
	}
}

// LineEvidence quotes a line. For a line that the file does not have, it is FileEvidence.
func (s *Snapshot) LineEvidence(f *File, line int) Evidence {
	if line < 1 || line > f.LineCount() {
		return s.FileEvidence(f)
	}
	return s.quote(f, f.LineID(line), line)
}

func (s *Snapshot) quote(f *File, id string, line int) Evidence {
	redaction := "clean"
	if f.Redacted(line) {
		redaction = "redacted"
	}
	return Evidence{
		EvidenceID: id, SourcePath: f.Path, Locator: Locator(line), Line: line, Status: Confirmed,
		Observation: Clip(strings.TrimSpace(f.Line(line)), s.observationBytes), RedactionState: redaction, EvidenceKind: "text",
	}
}

func (s *Snapshot) syntaxEvidence(f *File, id string, seen ASTObservation) Evidence {
	seen.Summary = Clip(seen.Summary, s.observationBytes)
	seen.Name = Clip(seen.Name, s.observationBytes)
	seen.ModuleSpecifier = Clip(seen.ModuleSpecifier, s.observationBytes)
	evidence := s.quote(f, id, seen.Line)
	evidence.Status, evidence.EvidenceKind, evidence.ASTObservation = SyntaxConfirmed, "ast", &seen
	return evidence
}

// ImportEvidence quotes the import behind one of the file's links.
func (s *Snapshot) ImportEvidence(f *File, link *Link) Evidence {
	kind, verb := "import", "imports "
	at, found := slices.BinarySearchFunc(f.Imports, link, func(statement Import, link *Link) int {
		return cmp.Or(cmp.Compare(statement.Line, link.Line), cmp.Compare(statement.Column, link.Column))
	})
	if found && f.Imports[at].Reexport {
		kind, verb = "export", "re-exports "
	}
	return s.syntaxEvidence(f, f.ImportID(link), ASTObservation{
		Kind: kind, Line: int(link.Line), Column: int(link.Column), Summary: verb + link.Specifier, ModuleSpecifier: link.Specifier,
	})
}

// DeclarationEvidence quotes one of the file's declarations.
func (s *Snapshot) DeclarationEvidence(f *File, d *Declaration) Evidence {
	kind := "declaration"
	switch d.Kind {
	case "function", "method":
		kind = "function"
	case "class":
		kind = "class"
	case "variable", "constant":
		kind = "variable"
	}
	return s.syntaxEvidence(f, f.DeclarationID(d), ASTObservation{
		Kind: kind, Line: int(d.Line), Column: int(d.Column), Summary: d.Kind + " " + d.QualifiedName(), Name: d.Name,
	})
}

// ExportEvidence says that one of the file's declarations is visible outside it.
func (s *Snapshot) ExportEvidence(f *File, d *Declaration) Evidence {
	return s.syntaxEvidence(f, f.syntaxID("-e", d.Line, d.Column), ASTObservation{
		Kind: "export", Line: int(d.Line), Column: int(d.Column), Summary: "exports " + d.QualifiedName(), Name: d.Name,
	})
}

// useEvidence is Inferred unless the parser bound the name.
func (s *Snapshot) useEvidence(f *File, use Use) Evidence {
	name := f.Targets[use.Target].UnboundName
	_, declaration := s.Declaration(f.Targets[use.Target])
	if declaration != nil {
		name = declaration.QualifiedName()
	}
	evidence := s.syntaxEvidence(f, f.UseID(use), ASTObservation{
		Kind: use.Kind.String(), Line: int(use.Line), Column: int(use.Column), Summary: use.Kind.String() + " of " + name, Name: name,
	})
	if use.Kind == UseMention { // the wire has no such kind of observation
		evidence.ASTObservation = nil
	}
	if declaration == nil {
		evidence.Status = Inferred
	}
	return evidence
}

// Evidence finds what an id names. It fails if the file has changed since the id was given out.
func (s *Snapshot) Evidence(id string) (Evidence, bool) {
	parts := evidenceID.FindStringSubmatch(id)
	if parts == nil {
		return Evidence{}, false
	}
	key, _ := hex.DecodeString(parts[1])
	f := s.byKey()[evidenceKey(key)]
	if f == nil {
		return Evidence{}, false
	}
	line, _ := strconv.Atoi(parts[2] + parts[4])
	column, _ := strconv.Atoi(parts[5])
	if parts[3] != "" {
		return s.syntaxEvidenceAt(f, parts[3], uint32(line), uint32(column))
	}
	return s.LineEvidence(f, line), line <= f.LineCount()
}

// indexKeys maps a key that two files share to neither.
func (s *Snapshot) indexKeys() map[evidenceKey]*File {
	files := make(map[evidenceKey]*File, len(s.Files))
	for _, file := range s.Files {
		key := file.evidenceKey()
		if _, taken := files[key]; taken {
			file = nil
		}
		files[key] = file
	}
	return files
}

func (s *Snapshot) syntaxEvidenceAt(f *File, kind string, line, column uint32) (Evidence, bool) {
	switch kind {
	case "i":
		for i := range f.Links {
			if link := &f.Links[i]; link.Line == line && link.Column == column {
				return s.ImportEvidence(f, link), true
			}
		}
	case "d":
		for i := range f.Declarations {
			if d := &f.Declarations[i]; d.Line == line && d.Column == column {
				return s.DeclarationEvidence(f, d), true
			}
		}
	case "e":
		for i := range f.Declarations {
			if d := &f.Declarations[i]; d.Exported && d.Line == line && d.Column == column {
				return s.ExportEvidence(f, d), true
			}
		}
	default:
		for _, use := range f.Uses {
			if use.Line == line && use.Column == column {
				return s.useEvidence(f, use), true
			}
		}
	}
	return Evidence{}, false
}

// Clip cuts text to at most limit bytes between characters, and marks the cut where there is room.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	mark := "…"
	if limit < len(mark) {
		mark = ""
	}
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}
