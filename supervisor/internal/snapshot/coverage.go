package snapshot

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// MaxSamplePaths bounds each list of example paths.
	MaxSamplePaths = 5
	// A cause gets only its share of the audit list, so that a common one cannot hide a rare one.
	maxAuditEntries        = 200
	maxAuditEntriesByCause = 25
)

// Causes that the supervisor finds itself. The plugins name the others.
const (
	CauseLanguageNotParsed = "language-not-parsed"
	CauseManifestProblem   = "manifest-not-understood"
	CauseNameAbandoned     = "name-cycle-or-long-chain"
	// CauseNotLinked means that no import was resolved at all.
	CauseNotLinked = "imports-not-resolved"
)

// Coverage says what an analysis did not see, and why.
type Coverage struct {
	// Complete is false if something was missed that nobody asked to leave out.
	Complete    bool  `json:"complete"`
	Interrupted bool  `json:"interrupted"`
	FilesListed int   `json:"filesListed"`
	FilesRead   int   `json:"filesRead"`
	FilesParsed int   `json:"filesParsed"`
	TextBytes   int64 `json:"textBytes"`
	// UnresolvedImports and ComputedImports could each hide an edge.
	UnresolvedImports int `json:"unresolvedImports"`
	ComputedImports   int `json:"computedImports"`
	// ExhaustedBudgets are named as in the configuration.
	ExhaustedBudgets []string `json:"exhaustedBudgets"`
	// Causes has the commonest first.
	Causes       []Cause      `json:"causes"`
	Audit        []AuditEntry `json:"audit"`
	AuditOmitted int          `json:"auditOmitted"`
	// Manifests are all that count under CauseManifestProblem.
	Manifests []ManifestProblem `json:"-"`
}

// A Cause counts the paths that were passed over, or only partly understood, for one reason.
type Cause struct {
	Cause       string   `json:"cause"`
	Status      Status   `json:"status"`
	Count       int      `json:"count"`
	SamplePaths []string `json:"samplePaths"`
	// Incomplete is set if the omission was not asked for.
	Incomplete bool `json:"incomplete"`
}

// An AuditEntry is one refusal, skip, failure or exhausted budget.
type AuditEntry struct {
	Path   string `json:"path"`
	Status Status `json:"status"`
	Cause  string `json:"cause"`
	Detail string `json:"detail,omitempty"`
}

// A ManifestProblem is a manifest that could not be used.
type ManifestProblem struct{ Path, Reason string }

// BudgetExhausted reports whether any budget ran out.
func (c *Coverage) BudgetExhausted() bool { return len(c.ExhaustedBudgets) > 0 }

func coverageOf(parts Parts) Coverage {
	c := Coverage{
		Interrupted: parts.Interrupted, FilesListed: len(parts.Files), Causes: []Cause{}, Audit: []AuditEntry{},
		ExhaustedBudgets: append([]string{}, slices.Compact(slices.Sorted(slices.Values(parts.ExhaustedBudgets)))...),
	}
	for _, file := range parts.Files {
		c.count(file)
	}
	c.noteManifests(parts.ManifestProblems)
	for _, omission := range parts.Omissions {
		for _, path := range omission.SamplePaths {
			c.note(AuditEntry{Path: path, Status: omission.Status, Cause: omission.Cause}, omission.Incomplete)
		}
		unnamed := max(omission.Count-len(omission.SamplePaths), 0)
		c.cause(omission.Cause, omission.Status, omission.Incomplete).Count += unnamed
		c.AuditOmitted += unnamed
	}
	c.conclude()
	return c
}

// CoverageWith returns the coverage with further manifests that were not understood.
func (s *Snapshot) CoverageWith(problems []ManifestProblem) Coverage {
	c := s.Coverage
	c.Causes, c.Audit, c.Manifests = slices.Clone(c.Causes), slices.Clip(c.Audit), slices.Clip(c.Manifests)
	for i := range c.Causes {
		c.Causes[i].SamplePaths = slices.Clip(c.Causes[i].SamplePaths)
	}
	c.noteManifests(problems)
	c.conclude()
	return c
}

// noteManifests counts each manifest once, with the first of its problems.
func (c *Coverage) noteManifests(problems []ManifestProblem) {
	counted := map[string]bool{}
	for _, problem := range c.Manifests {
		counted[problem.Path] = true
	}
	for _, problem := range problems {
		if !counted[problem.Path] {
			counted[problem.Path], c.Manifests = true, append(c.Manifests, problem)
			c.note(AuditEntry{Path: problem.Path, Status: ReadFailed, Cause: CauseManifestProblem, Detail: problem.Reason}, true)
		}
	}
}

func (c *Coverage) conclude() {
	slices.SortFunc(c.Causes, func(a, b Cause) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Status, b.Status))
	})
	c.Complete = !c.Interrupted && !c.BudgetExhausted() && !slices.ContainsFunc(c.Causes, func(c Cause) bool { return c.Incomplete })
}

func (c *Coverage) count(file *File) {
	if !file.HasText() {
		c.note(AuditEntry{Path: file.Path, Status: file.Status, Cause: file.Cause}, file.Status != SafetySkipped)
		return
	}
	c.FilesRead++
	c.TextBytes += int64(len(file.Text))
	if file.Parsed {
		c.FilesParsed++
	}
	if file.ParseCause != "" {
		missed := file.ParseStatus != SyntaxConfirmed && file.ParseCause != CauseLanguageNotParsed
		c.note(AuditEntry{Path: file.Path, Status: file.ParseStatus, Cause: file.ParseCause}, missed)
	}
	if line := file.FirstAbandonedLine; line > 0 {
		detail := fmt.Sprintf("a name on line %d leads round a cycle, or through too many steps, so its uses are not bound", line)
		c.note(AuditEntry{Path: file.Path, Status: Unconfirmed, Cause: CauseNameAbandoned, Detail: detail}, true)
	}
	c.ComputedImports += len(file.ComputedImportLines)
	for i := range file.Links {
		if file.Links[i].Kind == LinkUnresolved {
			c.UnresolvedImports++
		}
	}
}

func (c *Coverage) note(entry AuditEntry, incomplete bool) {
	cause := c.cause(entry.Cause, entry.Status, incomplete)
	cause.Count++
	if len(cause.SamplePaths) < MaxSamplePaths {
		cause.SamplePaths = append(cause.SamplePaths, entry.Path)
	}
	if cause.Count <= maxAuditEntriesByCause && len(c.Audit) < maxAuditEntries {
		c.Audit = append(c.Audit, entry)
	} else {
		c.AuditOmitted++
	}
}

func (c *Coverage) cause(word string, status Status, incomplete bool) *Cause {
	i := slices.IndexFunc(c.Causes, func(c Cause) bool { return c.Cause == word && c.Status == status })
	if i < 0 {
		i, c.Causes = len(c.Causes), append(c.Causes, Cause{Cause: word, Status: status, SamplePaths: []string{}})
	}
	c.Causes[i].Incomplete = c.Causes[i].Incomplete || incomplete
	return &c.Causes[i]
}
