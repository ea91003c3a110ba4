package query

import (
	"fmt"
	"path"
	"slices"

	"repoatlas/supervisor/internal/snapshot"
)

const scriptFamily = ".js"

// familyOf is the same for files that can call each other.
func familyOf(file *snapshot.File) string {
	switch extension := path.Ext(file.Path); extension {
	case ".ts", ".tsx", ".mts", ".cts", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro":
		return scriptFamily
	case ".kt", ".kts", ".scala", ".groovy", ".clj":
		return ".java"
	case ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm":
		return ".c"
	case ".pyi":
		return ".py"
	default:
		return extension
	}
}

// families are those of the code that a query is about. With none, any code could bear on it.
type families map[string]bool

func (f families) add(file *snapshot.File) {
	if file.IsCode() {
		f[familyOf(file)] = true
	}
}

func (f families) include(file *snapshot.File) bool { return len(f) == 0 || f[familyOf(file)] }

// A gap gathers the places where one thing could hide an answer, those in source first.
type gap struct {
	total          int
	source, others []string
}

func (g *gap) add(file *snapshot.File, describe func() string) {
	g.total++
	list := &g.others
	if file.Role == snapshot.RoleSource {
		list = &g.source
	}
	if len(*list) < snapshot.MaxSamplePaths {
		*list = append(*list, describe())
	}
}

func (g *gap) sample() string { return sampleOf(slices.Concat(g.source, g.others), g.total) }

// noteUnread says which files a search of the text could not see. Binary files hold none.
func noteUnread(c *Common, s *snapshot.Snapshot) {
	var unread gap
	for _, file := range s.Files {
		if !file.HasText() && file.Status != snapshot.SafetySkipped {
			unread.add(file, func() string { return fmt.Sprintf("%s (%s)", file.Path, file.Cause) })
		}
	}
	if unread.total > 0 {
		c.limit("%s could not be read: %s.", count(unread.total, "file"), unread.sample())
	}
}

// noteUnanalysed says which code could hide a use.
func noteUnanalysed(c *Common, s *snapshot.Snapshot, subjects families) {
	if slices.ContainsFunc(s.Coverage.Causes, func(cause snapshot.Cause) bool { return cause.Cause == snapshot.CauseNotLinked }) {
		c.limit("Imports and references were not resolved at all in this analysis.")
	}
	var unanalysed gap
	for _, file := range s.Files {
		if file.ParseStatus != snapshot.SyntaxConfirmed && file.IsCode() && subjects.include(file) {
			unanalysed.add(file, func() string {
				if cause := causeOf(file); cause != snapshot.CauseLanguageNotParsed { // which the name shows
					return fmt.Sprintf("%s (%s)", file.Path, cause)
				}
				return file.Path
			})
		}
	}
	if unanalysed.total > 0 {
		c.limit("%s of code not analysed: %s.", count(unanalysed.total, "file"), unanalysed.sample())
	}
}

func noteUnresolvedImports(c *Common, s *snapshot.Snapshot, subjects families) {
	var unresolved gap
	for _, file := range s.Files {
		for i := range file.Links {
			if link := &file.Links[i]; link.Kind == snapshot.LinkUnresolved && subjects.include(file) {
				unresolved.add(file, func() string { return fmt.Sprintf("%s:%d", file.Path, link.Line) })
			}
		}
	}
	if unresolved.total > 0 {
		c.limit("%s could not be resolved: %s.", count(unresolved.total, "import"), unresolved.sample())
	}
}

func noteComputedImports(c *Common, s *snapshot.Snapshot, subjects families) {
	var computed gap
	for _, file := range s.Files {
		for _, line := range file.ComputedImportLines {
			if subjects.include(file) {
				computed.add(file, func() string { return fmt.Sprintf("%s:%d", file.Path, line) })
			}
		}
	}
	if computed.total > 0 {
		c.limit("%s computed at run time, and not followed: %s.", count(computed.total, "import"), computed.sample())
	}
}

// statusOf is how far a file was understood.
func statusOf(file *snapshot.File) snapshot.Status {
	if !file.HasText() {
		return file.Status
	}
	return file.ParseStatus
}

func causeOf(file *snapshot.File) string {
	switch {
	case !file.HasText():
		return file.Cause
	case !file.IsCode():
		return "not-code"
	}
	return file.ParseCause
}
