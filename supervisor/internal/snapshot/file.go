package snapshot

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// A Validation says how a file's text is known to have been current at the analysis.
type Validation string

// The ways in which text is validated. A file without text has none.
const (
	FreshlyRead    Validation = "read"
	MetadataReused Validation = "metadata-reused"
	ContentChecked Validation = "read-and-version-checked"
)

// A File is one listed path. Its three embedded parts are never nil, and are shared with later
// snapshots for as long as they hold.
type File struct {
	// Path is workspace-relative, with "/".
	Path string
	// Index is the file's place in Snapshot.Files.
	Index int
	// Size is the number of bytes on disk.
	Size int64
	// Status is Confirmed if the file was read. Otherwise Cause says why it was not.
	Status     Status
	Cause      string
	Role       Role
	Validation Validation
	// Stamp is the reader's opaque record of the file's metadata.
	Stamp []byte
	// Language is nil unless the parser knows the file's extension.
	Language *Language

	*Content
	*Syntax
	*Linkage
}

// HasText reports whether the file was read. An empty file has text.
func (f *File) HasText() bool { return f.Status == Confirmed }

// Dir is the file's folder, "." at the root.
func (f *File) Dir() string {
	if i := strings.LastIndexByte(f.Path, '/'); i >= 0 {
		return f.Path[:i]
	}
	return "."
}

// IsCode reports whether the file is in a programming language, parsed or not.
func (f *File) IsCode() bool { return f.Language != nil || otherCodeExtensions[path.Ext(f.Path)] }

// A Language is one that the parser knows.
type Language struct {
	Name   string
	Parser string
}

// Content is the redacted text of one version of one path.
type Content struct {
	// Text is UTF-8, and its lines end in LF.
	Text   string
	SHA256 [32]byte
	// RedactedLines are one-based and ascending.
	RedactedLines []uint32

	key        evidenceKey
	linesOnce  sync.Once
	lineStarts []uint32
	wordsOnce  sync.Once
	words      wordFilter
}

// NoContent is the content of a file that was not read.
var NoContent = &Content{}

// NewContent binds text to its path, so that evidence ids name both.
func NewContent(path, text string, sum [32]byte, redactedLines []uint32) *Content {
	return &Content{Text: text, SHA256: sum, RedactedLines: redactedLines, key: newEvidenceKey(path, sum)}
}

func (c *Content) starts() []uint32 {
	c.linesOnce.Do(func() {
		c.lineStarts = make([]uint32, 0, strings.Count(c.Text, "\n")+1)
		offset := 0
		for line := range strings.Lines(c.Text) {
			c.lineStarts = append(c.lineStarts, uint32(offset))
			offset += len(line)
		}
	})
	return c.lineStarts
}

// LineCount is the number of lines that an editor numbers, without an empty last one.
func (c *Content) LineCount() int { return len(c.starts()) }

// Line returns a one-based line without its end, or "" if there is none.
func (c *Content) Line(number int) string {
	starts := c.starts()
	if number < 1 || number > len(starts) {
		return ""
	}
	end := len(c.Text)
	if number < len(starts) {
		end = int(starts[number])
	}
	return strings.TrimSuffix(c.Text[starts[number-1]:end], "\n")
}

// LineStart returns the byte offset of a one-based line, or the text's length if there is none.
func (c *Content) LineStart(number int) int {
	if starts := c.starts(); number >= 1 && number <= len(starts) {
		return int(starts[number-1])
	}
	return len(c.Text)
}

// LineAt returns the one-based line that holds a byte offset.
func (c *Content) LineAt(offset int) int {
	after, _ := slices.BinarySearch(c.starts(), uint32(offset)+1)
	return max(after, 1)
}

// Redacted reports whether a line holds a redaction.
func (c *Content) Redacted(line int) bool {
	_, found := slices.BinarySearch(c.RedactedLines, uint32(line))
	return found
}

// Syntax is what the parser found in one file. Lines and columns are one-based.
type Syntax struct {
	// ParseStatus is SyntaxConfirmed, NotAnalyzed, ReadFailed, BudgetExhausted or Interrupted.
	ParseStatus Status
	// ParseCause is empty for a clean parse, and for a file that is not code. A file that was
	// recovered from a syntax error is SyntaxConfirmed and has a cause.
	ParseCause string
	// Parsed is set if the parser reported observations, all or some.
	Parsed         bool
	FirstErrorLine uint32
	// Imports and Declarations are in source order.
	Imports             []Import
	Declarations        []Declaration
	CallCount           uint32
	ComputedImportLines []uint32
	// MainLine is the line of what makes the file a program, or 0.
	MainLine    uint32
	InlineTests bool
	PackageName string
}

// NoSyntax is the syntax of a file that is not code, or has no text.
var NoSyntax = &Syntax{ParseStatus: NotAnalyzed}

// ObservationCount is the number of imports, declarations and calls.
func (s *Syntax) ObservationCount() int {
	return len(s.Imports) + len(s.Declarations) + int(s.CallCount)
}

// An Import is a specifier as it stands in the source.
type Import struct {
	Specifier                    string
	Line, Column                 uint32
	Reexport, TypeOnly, Deferred bool
}

// A Declaration is a named thing.
type Declaration struct {
	Name string
	// Kind is function, method, class, struct, interface, trait, type, enum, variable, constant, module or macro.
	Kind string
	// Container is the type or namespace that it belongs to.
	Container string
	// Line and Column are where the name stands.
	Line, Column uint32
	// Start, SignatureEnd and End are byte offsets into the text, in that order.
	Start, SignatureEnd, End uint32
	Exported                 bool
	// Local is set for one inside a function, which nothing outside it can name.
	Local bool
}

// QualifiedName is "Type.method" for a member, and otherwise the name.
func (d *Declaration) QualifiedName() string {
	if d.Container == "" {
		return d.Name
	}
	return d.Container + "." + d.Name
}

// Linkage is how one file's imports and names were resolved against the others.
type Linkage struct {
	// Digest lets the parser leave out a linkage that still stands. It is 0 for a file that was not linked.
	Digest uint64
	Links  []Link
	// Uses are in source order, and point into Targets.
	Uses    []Use
	Targets []Target
	// Unit is shared by files that see each other's declarations without an import: a Go package.
	Unit string
	// FirstAbandonedLine is 0 unless the meaning of some name was given up.
	FirstAbandonedLine uint32
}

// NoLinkage is the linkage of a file that was not linked.
var NoLinkage = &Linkage{}

// A LinkKind says what a link's target is.
type LinkKind uint8

// The kinds of link.
const (
	LinkFile       LinkKind = iota + 1
	LinkFolder              // a package's folder, "." for the root
	LinkReference           // a file that is referred to, not imported
	LinkExternal            // the name of a third-party package
	LinkStandard            // the name of a module of the language's own library
	LinkUnresolved          // no target; Reason says why
)

// A Link is where an import leads.
type Link struct {
	Target, Specifier, Reason string
	Line, Column              uint32
	Kind                      LinkKind
	TypeOnly, Deferred        bool
}

// Internal reports whether the target is a file or folder of the workspace.
func (l *Link) Internal() bool { return l.Kind <= LinkReference }

// A Target is a declaration, or a bare name where the binding is not known.
type Target struct {
	UnboundName string
	Path        string
	// Declaration is an index into that file's Declarations.
	Declaration uint32
}

// A UseKind says how a name is used.
type UseKind uint8

// The kinds of use.
const (
	UseCall UseKind = iota + 1
	UseMention
	UseImport
)

func (k UseKind) String() string { return [...]string{"", "call", "mention", "import"}[k] }

// A Use is one place where a target is named.
type Use struct {
	Target, Line, Column uint32
	Kind                 UseKind
}
