package survey

import (
	"path"
	"regexp"
	"strings"

	"repoatlas/plugins/ast/internal/survey/document"
)

// A workspace knows which folders its manifest lists.
type workspace struct {
	// manager is the npm package manager that the members share.
	manager  string
	folder   string
	included *regexp.Regexp
	excluded *regexp.Regexp
}

const maxMemberPatternBytes = 64 << 10

// gathers records that a folder's manifest lists members, by path or by glob. "!" excludes.
func (s *survey) gathers(ecosystem, folder string, patterns []string) {
	key := [2]string{ecosystem, folder}
	if len(patterns) == 0 || s.workspaces[key] != nil {
		return
	}
	w, size := &workspace{folder: folder}, 0
	var include, exclude []string
	for _, pattern := range patterns {
		if size += len(pattern); size > maxMemberPatternBytes {
			break
		}
		if negated, ok := strings.CutPrefix(pattern, "!"); ok {
			exclude = append(exclude, globExpression(negated))
		} else {
			include = append(include, globExpression(pattern))
		}
	}
	w.included, w.excluded = anyOf(include), anyOf(exclude)
	s.workspaces[key] = w
}

var globWords = strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `/\*\*`, `(?:/.*)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`)

func globExpression(glob string) string { return globWords.Replace(regexp.QuoteMeta(path.Clean(glob))) }

// anyOf is nil if the expressions cannot be compiled.
func anyOf(expressions []string) *regexp.Regexp {
	compiled, _ := regexp.Compile("^(?:" + strings.Join(expressions, "|") + ")$")
	return compiled
}

func (w *workspace) lists(folder string) bool {
	name := relative(w.folder, folder)
	return w.included != nil && w.included.MatchString(name) && (w.excluded == nil || !w.excluded.MatchString(name))
}

// enrol finds a package's place among those around it, which were admitted before it.
func (s *survey) enrol(u *unit) {
	insideMember := false
	for folder := u.Folder; folder != path.Dir(folder); {
		folder = path.Dir(folder)
		key := [2]string{u.Ecosystem, folder}
		if w := s.workspaces[key]; w != nil {
			if u.Member = w.lists(u.Folder); u.Member {
				u.workspace = w
			}
			// What a member holds and the workspace does not list is a template or a sample.
			if !u.Member && insideMember && u.Ecosystem == "npm" {
				s.setAside(u)
			}
			break
		}
		insideMember = insideMember || s.seen[key]
	}
	if !s.inProduct(u.manifest) {
		s.setAside(u)
	}
}

var goWorkUse = regexp.MustCompile(`(?m)^\s*(?:use\s+)?"?(\.[^\s"]*)"?\s*(?://.*)?$`)

// rootWorkspaces reads the lists of members that stand in files of their own.
func (s *survey) rootWorkspaces() {
	for _, file := range s.paths {
		switch path.Base(file) {
		case "pnpm-workspace.yaml":
			s.gathers("npm", path.Dir(file), texts(s.parse(file, document.YAML).Get("packages")))
		case "go.work":
			var used []string
			for _, use := range s.grep(file, goWorkUse) {
				used = append(used, use.groups[0])
			}
			s.gathers("go", path.Dir(file), used)
		}
	}
}

func texts(list *document.Node) []string {
	var found []string
	for _, item := range list.Children() {
		if item.Text() != "" {
			found = append(found, item.Text())
		}
	}
	return found
}
