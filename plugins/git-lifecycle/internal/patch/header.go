package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	devNull        = "/dev/null"
	regularMode    = "100644"
	executableMode = "100755"
)

// A fileHeader is what the lines before a file's first hunk say. Names are as written, unquoted.
type fileHeader struct {
	gitOld, gitNew   string
	oldName, newName string
	added, deleted   bool
	mode             string
}

func isBinaryNotice(line string) bool {
	return line == "GIT binary patch" || strings.HasPrefix(line, "Binary files ")
}

func (p *parser) header() (*section, error) {
	s := &section{line: p.next + 1}
	var h fileHeader
	if names, ok := strings.CutPrefix(p.peek(p.next), "diff --git "); ok {
		s.fromGit = true
		h.gitOld, h.gitNew = splitNames(names)
	}
	p.path = cmp.Or(p.resolve(h.gitOld, h.gitNew), p.resolve(h.gitOld))
	if strings.HasPrefix(p.peek(p.next), "diff ") {
		if _, err := p.take(); err != nil {
			return nil, err
		}
	}
	for h.newName == "" && p.next < len(p.lines) {
		known, err := h.read(p.peek(p.next), p.here())
		if err == nil && known {
			_, err = p.take()
		}
		if err != nil {
			return nil, err
		}
		if !known {
			break
		}
	}
	return s, p.settle(s, h)
}

func (h *fileHeader) read(line string, at place) (known bool, err error) {
	after := func(prefix string) string { return strings.TrimSpace(strings.TrimPrefix(line, prefix)) }
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	}
	switch {
	case begins("--- "):
		h.oldName = fileName(line[len("--- "):])
	case begins("+++ ") && h.oldName != "":
		h.newName = fileName(line[len("+++ "):])
	case begins("new file"):
		h.added, h.mode = true, strings.TrimSpace(strings.TrimPrefix(after("new file"), "mode"))
	case begins("deleted file"):
		h.deleted, h.mode = true, strings.TrimSpace(strings.TrimPrefix(after("deleted file"), "mode"))
	case begins("index "):
		_, mode, _ := strings.Cut(after("index "), " ")
		h.mode = cmp.Or(h.mode, mode)
	case begins("dissimilarity index "):
	case begins("old mode ", "new mode "):
		return false, unsupported(at, "the patch changes the file's mode")
	case begins("similarity index ", "rename ", "copy "):
		return false, unsupported(at, "the patch renames or copies the file")
	case isBinaryNotice(line):
		return false, unsupported(at, "the patch is binary")
	default:
		return false, nil
	}
	if h.mode != "" && h.mode != regularMode && h.mode != executableMode {
		return false, unsupported(at, "mode %.12q is not that of a regular file: links and submodules cannot be patched", h.mode)
	}
	return true, nil
}

// settle decides which target the header names, and what it does to it.
func (p *parser) settle(s *section, h fileHeader) error {
	if (h.oldName == "") != (h.newName == "") || h.newName == "" && h.gitNew == "" {
		return malformed(p.here(), `the file header needs a "---" line and a "+++" line`)
	}
	if !s.fromGit && isBackupOf(h.oldName, h.newName) {
		h.oldName = h.newName
	}
	added, deleted := h.added || h.oldName == devNull, h.deleted || h.newName == devNull
	names := slices.DeleteFunc([]string{h.gitOld, h.gitNew, h.oldName, h.newName}, func(name string) bool { return name == "" || name == devNull })
	if added && deleted {
		return malformed(place{p.path, s.line}, "the header both adds and deletes the file")
	}
	s.path = p.resolve(names...)
	if s.path == "" {
		return unsupported(place{names[0], s.line}, "the header names two files, as a rename does")
	}
	p.path, s.executable, s.operation = s.path, h.mode == executableMode, Modify
	if added {
		s.operation = Add
	} else if deleted {
		s.operation = Delete
	}
	if err := p.admit(s); err != nil {
		return err
	}
	if !s.fromGit {
		p.noted.note(s.at(s.line), `the missing "diff --git" line was supplied`)
	}
	if added && h.mode == "" {
		p.noted.note(s.at(s.line), "the missing file mode was taken to be "+regularMode)
	}
	return nil
}

// isBackupOf knows the header that `diff -u x.orig x` writes.
func isBackupOf(backup, name string) bool {
	suffix, ok := strings.CutPrefix(backup, name)
	return ok && slices.Contains([]string{".orig", ".bak", ".old", "~"}, suffix)
}

func (p *parser) admit(s *section) error {
	const code, remedy = "patch-outside-targets", "patch only the proposal's confirmed targets, each with its declared operation, or prepare a new proposal"
	if p.base.Targets == nil {
		s.path = strings.TrimPrefix(strings.TrimPrefix(s.path, "./"), p.base.Prefix)
		return nil
	}
	declared, ok := p.base.Targets[s.path]
	if !ok {
		return s.at(s.line).refuse(code, remedy, "the file is not one of the proposal's confirmed targets")
	}
	if declared != s.operation {
		return s.at(s.line).refuse(code, remedy, "the patch would %s the file, but the target's operation is %s", s.operation, declared)
	}
	return nil
}

// resolve returns the one path that all of names stand for, or "". Where that can be read in several
// ways, it is the first that is a target, and failing that the first.
func (p *parser) resolve(names ...string) string {
	readings := []string{names[0]}
	if bare, ok := withoutSide(names[0]); ok {
		readings = []string{bare, names[0]}
	}
	readings = slices.DeleteFunc(readings, func(path string) bool {
		return slices.ContainsFunc(names, func(name string) bool { bare, _ := withoutSide(name); return name != path && bare != path })
	})
	if len(readings) == 2 && len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return name != names[0] }) {
		slices.Reverse(readings) // "a/x" on both sides is a folder called "a"
	}
	for _, prefix := range []string{"", p.base.Prefix} {
		for _, reading := range readings {
			path, inside := strings.CutPrefix(strings.TrimPrefix(reading, "./"), prefix)
			if _, ok := p.base.Targets[path]; ok && inside {
				return path
			}
		}
	}
	return cmp.Or(readings...)
}

// withoutSide drops "a/" or "b/", or one of the letters that diff.mnemonicPrefix uses instead.
func withoutSide(name string) (string, bool) {
	if len(name) > 2 && name[1] == '/' && strings.ContainsRune("abciwo", rune(name[0])) {
		return name[2:], true
	}
	return name, false
}

// fileName drops quotes, and the tab and time that may follow a name.
func fileName(text string) string {
	name, _, _ := strings.Cut(text, "\t")
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

// splitNames relies on both names being of one length, since either may hold spaces.
func splitNames(names string) (oldName, newName string) {
	if half := len(names) / 2; len(names)%2 == 1 && names[half] == ' ' {
		return fileName(names[:half]), fileName(names[half+1:])
	}
	if oldName, newName, ok := strings.Cut(names, " "); ok && !strings.Contains(newName, " ") {
		return fileName(oldName), fileName(newName)
	}
	return "", ""
}

// quotedName writes a name as Git does with core.quotePath off.
func quotedName(side, path string) string {
	name := side + path
	if strings.ContainsAny(name, `"\`) {
		return fmt.Sprintf(`"%s"`, strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(name))
	}
	return name
}
