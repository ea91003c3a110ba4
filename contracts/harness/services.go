package harness

// The supervisor's requests to the bundle. notifications/cancelled withdraws one. An error reply
// means that the service as a whole failed or hung.
const (
	ListMethod = "repoatlas/fs.list"   // ListRequest to ListResult
	ReadMethod = "repoatlas/fs.read"   // ReadRequest to ReadResult
	LSPMethod  = "repoatlas/lsp.query" // LSPRequest to LSPResult
)

// Why one path of a batch has no answer.
const (
	NotFound   = "not-found"
	Denied     = "denied"
	TooLarge   = "too-large"
	NotRegular = "not-regular" // a link, a special file, or something outside the workspace
	Changed    = "changed"
	Failed     = "failed"
)

// A ListRequest names workspace-relative folders; "." is the root.
type ListRequest struct {
	Paths      []string `json:"paths"`
	MaxEntries int64    `json:"maxEntries"`
}

// A ListResult answers the folders in the order asked.
type ListResult struct {
	Listings []Listing `json:"listings"`
}

// A Listing has either entries or a problem.
type Listing struct {
	Entries []Entry `json:"entries,omitempty"`
	Problem string  `json:"problem,omitempty"`
}

// An Entry describes a name without following it.
type Entry struct {
	Name string `json:"name"`
	// Type is file, directory, symlink or other.
	Type string `json:"type"`
	// Size is absent where the provider does not know it.
	Size *int64 `json:"size,omitempty"`
	// Version is opaque, and changes whenever the content does.
	Version string `json:"version,omitempty"`
}

// A ReadRequest names workspace-relative files.
type ReadRequest struct {
	Files []FileRequest `json:"files"`
}

// A FileRequest asks for a whole file, unless it is larger than MaxBytes.
type FileRequest struct {
	Path     string `json:"path"`
	MaxBytes int64  `json:"maxBytes"`
}

// A ReadResult answers the files in the order asked.
type ReadResult struct {
	Files []Content `json:"files"`
}

// Content has either bytes and their version, or a problem.
type Content struct {
	Bytes   []byte `json:"bytes,omitempty"`
	Version string `json:"version,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// An LSPRequest is one query of the host's language service.
type LSPRequest struct {
	Operation string   `json:"operation"`
	Path      string   `json:"path"`
	Position  Position `json:"position"`
	// MaxLocations bounds the reply; Total still counts them all.
	MaxLocations int `json:"maxLocations"`
}

// A Position is zero-based, in UTF-16 units.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// A Range ends before End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// An LSPResult is the service's answer, not yet filtered. A location that was malformed is null.
type LSPResult struct {
	WorkspaceURI string      `json:"workspaceUri,omitempty"`
	Locations    []*Location `json:"locations,omitempty"`
	Total        int         `json:"total"`
	Hover        *string     `json:"hover,omitempty"`
}

// A Location is a place in a document.
type Location struct {
	URI   string `json:"uri"`
	Range Range  `json:"range"`
}
