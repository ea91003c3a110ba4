package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
)

const maxMounts = 20_000

// A survey walks the tree once, to find what must be added to it and what kept from the recipe.
type survey struct {
	*Plan
	// tracked holds the checkout's tracked files, and every folder above one.
	tracked map[string]bool
	// granted are the read paths inside the tree.
	granted []string
	// workspace is relative to the tree's root.
	workspace string
}

func (p *Plan) addTree(r *repository, granted []string) error {
	s := survey{Plan: p, tracked: map[string]bool{}, granted: granted, workspace: p.relative(p.request.Workspace)}
	if r != nil {
		if err := s.readIndexes(r); err != nil {
			return err
		}
	}
	p.add(throwAway, p.Layout.Tree, p.base)
	if p.request.Spec.Worktree != "" {
		s.addDependencies(".")
		s.addGranted()
	} else {
		if s.writes() {
			p.add(writable, p.request.Workspace, p.request.Workspace)
		}
		s.hideUntracked(".")
	}
	if len(p.entries) > maxMounts {
		return refusal.Blocked("tree-too-large", fmt.Sprintf("the tree has more than %d dependency folders and sensitive files", maxMounts),
			"remove those that the recipe does not need, or use a smaller workspace")
	}
	return nil
}

func (s *survey) writes() bool { return s.request.Spec.Writable && !s.request.Rehearsal }

func (s *survey) readIndexes(r *repository) error {
	const shortestPointer, longestPointer = 120, 400
	entries, err := r.tracked(r.checkoutGitDir)
	s.markTracked(".", entries)
	if err == nil && r.GitDir != r.checkoutGitDir && !s.request.Rehearsal {
		entries, err = r.tracked(r.GitDir)
	}
	if err != nil || s.request.Rehearsal {
		return err
	}
	for _, e := range entries {
		switch {
		case e.mode == gitlinkMode:
			s.inventory.Submodules = append(s.inventory.Submodules, e.path)
			continue
		case shortestPointer <= e.size && e.size <= longestPointer:
			s.inventory.PointerSized = append(s.inventory.PointerSized, e.path)
		}
		if s.request.Spec.Worktree == "" { // a worktree is walked, to find the files that its patch adds
			s.inventory.Tracked = append(s.inventory.Tracked, e.path)
		}
	}
	return nil
}

// enters keeps a rehearsal to the folders in which its command or its starting folder could be.
func (s *survey) enters(dir string) bool {
	at := s.inTree(dir)
	return !s.request.Rehearsal || gitlocate.Within(at, s.Layout.Program) || gitlocate.Within(at, s.request.Workspace)
}

func (s *survey) inTree(rel string) string { return filepath.Join(s.Layout.Tree, rel) }

// addDependencies walks the worktree, and mounts what the checkout has installed in each folder.
func (s *survey) addDependencies(dir string) {
	own, _ := os.ReadDir(filepath.Join(s.base, dir))
	var installed []fs.DirEntry
	if real, _ := filepath.EvalSymlinks(s.inTree(dir)); real == s.inTree(dir) {
		installed, _ = os.ReadDir(real)
	}
	var mounted []string
	for _, child := range installed {
		rel := path.Join(dir, child.Name())
		if !s.tracked[rel] && !holds(own, child.Name()) && IsDependency(s.inTree(rel), child.Type()) {
			s.addFromCheckout(rel, child.Type())
			mounted = append(mounted, child.Name())
		}
	}
	if !s.request.Rehearsal {
		s.timing.note(dir, own, mounted)
	}
	for _, child := range own {
		switch rel := path.Join(dir, child.Name()); {
		case child.IsDir() && s.enters(rel):
			s.addDependencies(rel)
		case !child.IsDir() && rel != ".git":
			s.inventory.Tracked = append(s.inventory.Tracked, rel)
		}
	}
}

// addFromCheckout copies a link as a link, which then leads only to what is granted anyway.
func (s *survey) addFromCheckout(rel string, mode fs.FileMode) {
	source := s.inTree(rel)
	switch {
	case mode&fs.ModeSymlink != 0:
		if text, err := os.Readlink(source); err == nil {
			s.add(link, source, text)
		}
	case path.Base(rel) == "Cargo.lock": // which Cargo must be able to update
		s.addFile(source, readRegular(filepath.Split(source)))
	case mode.IsRegular():
		s.add(shown, source, source)
	case mode.IsDir() && (isOurs(source) || !isBuildCache(path.Base(rel)) && isReadable(source)):
		s.add(throwAway, source, source)
	}
}

func (s *survey) addGranted() {
	for _, rel := range s.granted {
		info, err := os.Lstat(s.inTree(rel))
		if err == nil && !s.tracked[rel] && !exists(filepath.Join(s.base, rel)) && !slices.Contains(strings.Split(rel, "/"), ".git") {
			s.addFromCheckout(rel, info.Mode())
		}
	}
}

// hideUntracked walks the checkout. In the workspace it hides what is sensitive; around it, all that
// a worktree would not show either.
func (s *survey) hideUntracked(dir string) {
	children, err := os.ReadDir(s.inTree(dir))
	if err != nil { // a file in it could still be opened by name
		s.add(masked, s.inTree(dir), "")
		return
	}
	if dir != "." && s.tracked[dir] && holds(children, ".git") {
		s.readSubmodule(dir)
	}
	for _, child := range children {
		if rel := path.Join(dir, child.Name()); s.judge(rel, child.Type()) && s.enters(rel) {
			s.hideUntracked(rel)
		}
	}
}

// judge hides one entry if it must be hidden, and reports whether it is a folder to look into.
func (s *survey) judge(rel string, mode fs.FileMode) bool {
	at, workspace := s.inTree(rel), s.request.Workspace
	inside := gitlocate.Within(workspace, at)
	switch {
	case strings.EqualFold(path.Base(rel), ".git"):
		if rel != ".git" {
			s.hide(at, mode)
		}
	case mode&(fs.ModeSocket|fs.ModeNamedPipe|fs.ModeDevice) != 0:
		s.hide(at, mode)
	case s.tracked[rel] || gitlocate.Within(at, workspace) || s.isGranted(at):
		return mode.IsDir()
	case mode&fs.ModeSymlink != 0 || IsDependency(at, mode):
	case !inside:
		s.hide(at, mode)
	case s.isSensitive(s.inWorkspace(rel), mode.IsDir()):
		s.inventory.Hidden = append(s.inventory.Hidden, rel)
		s.hide(at, mode)
	default:
		return mode.IsDir()
	}
	return false
}

// isGranted holds for a read path, and for the folders on the way to one.
func (s *survey) isGranted(at string) bool {
	return slices.ContainsFunc(s.granted, func(rel string) bool {
		granted := s.inTree(rel)
		return gitlocate.Within(at, granted) || gitlocate.Within(granted, at) && !gitlocate.Within(s.request.Workspace, at)
	})
}

func (s *survey) inWorkspace(rel string) string { return strings.TrimPrefix(rel, s.workspace+"/") }

func (s *survey) hide(at string, mode fs.FileMode) {
	if mode.IsDir() || s.writes() && gitlocate.Within(s.request.Workspace, at) {
		s.add(masked, at, "")
	} else {
		s.add(removed, at, "")
	}
}

// readSubmodule counts a submodule's own files as tracked, so that its fixtures stay visible.
func (s *survey) readSubmodule(dir string) {
	found, err := gitlocate.Find(s.inTree(dir))
	if err != nil {
		return
	}
	entries, _ := newRepository(found, found).tracked(found.GitDir)
	s.markTracked(dir, entries)
}

func (s *survey) markTracked(dir string, entries []indexEntry) {
	for _, e := range entries {
		for name := path.Join(dir, e.path); name != "." && !s.tracked[name]; name = path.Dir(name) {
			s.tracked[name] = true
		}
	}
}

// holds takes the sorted listing that os.ReadDir gives.
func holds(children []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(children, name, func(child fs.DirEntry, name string) int { return strings.Compare(child.Name(), name) })
	return found
}
