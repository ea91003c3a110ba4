// Package export writes the three report files: the supervisor's only write in a workspace.
//
// It creates all three or none, overwrites nothing and follows no link. Each folder is opened from
// the one above it and checked to be the one that was inspected, so a swap gains nothing.
package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/render"
)

var names = []string{"report.md", "graph.mmd", "atlas.json"}

// A Target is a folder that could take an export when it was checked.
type Target struct {
	// Folder is workspace-relative and clean.
	Folder    string
	workspace string
	policy    *pathpolicy.Policy
}

// Check refuses a folder that is outside the workspace, excluded or behind a link, or that holds one
// of the three names. It changes nothing.
func Check(workspace string, settings config.Config, folder string) (*Target, error) {
	clean, err := pathpolicy.Clean(strings.TrimPrefix(folder, workspace+"/"))
	if err != nil {
		return nil, err
	}
	t := &Target{Folder: clean, workspace: workspace, policy: pathpolicy.New(settings.ExcludeDirs, settings.SensitiveFilePatterns)}
	w := &walk{target: t}
	defer w.close()
	if err := w.descend(false); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, t.explain(err)
	}
	return t, nil
}

// Files are the workspace-relative paths that Write creates.
func (t *Target) Files() []string {
	var files []string
	for _, name := range names {
		files = append(files, path.Join(t.Folder, name))
	}
	return files
}

// Write checks again, and on any failure removes what it has made.
func (t *Target) Write(a *atlas.Atlas, lead render.Lead) error {
	text := func(content string) func(io.Writer) error {
		return func(out io.Writer) error { _, err := io.WriteString(out, content); return err }
	}
	return t.write(text(render.Markdown(a, lead)), text(render.Mermaid(a)), func(out io.Writer) error { return render.JSON(out, a) })
}

func (t *Target) write(contents ...func(io.Writer) error) error {
	w := &walk{target: t}
	defer w.close()
	err := w.descend(true)
	for i := 0; err == nil && i < len(names); i++ {
		err = w.create(names[i], contents[i])
	}
	if err != nil {
		w.undo()
		return t.explain(err)
	}
	return nil
}

func (t *Target) explain(err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused
	}
	return refusal.Blocked("export-failed", fmt.Sprintf("nothing was exported to %q: %v", t.Folder, err),
		"name a folder that you can write to, on a disk with room")
}

// A walk holds each folder from the workspace down to the target open.
type walk struct {
	target *Target
	open   []*os.Root
	made   []entry
}

type entry struct {
	folder *os.Root
	name   string
}

func (w *walk) here() *os.Root { return w.open[len(w.open)-1] }

// descend opens the target, making missing folders if asked to, and finds the three names free.
func (w *walk) descend(create bool) error {
	t := w.target
	if t.policy.Excluded(path.Join(t.Folder, names[0]), nil) || slices.ContainsFunc(t.Files(), t.policy.Sensitive) {
		return excluded(t.Folder)
	}
	root, err := os.OpenRoot(t.workspace)
	if err != nil {
		return err
	}
	w.open = append(w.open, root)
	reached := "."
	for name := range strings.SplitSeq(t.Folder, "/") {
		if reached = path.Join(reached, name); reached == "." {
			break
		}
		// On a disk that ignores case, .GIT is Git's folder too.
		if strings.EqualFold(name, ".git") || t.policy.ExcludedDir(reached, true) && t.policy.ExcludedDir(reached, w.besideManifest()) {
			return excluded(reached)
		}
		if err := w.enter(name, reached, create); err != nil {
			return err
		}
	}
	for _, name := range names {
		if _, err := w.here().Lstat(name); err == nil {
			return taken(path.Join(t.Folder, name))
		}
	}
	return nil
}

func (w *walk) besideManifest() bool {
	entries, _ := fs.ReadDir(w.here().FS(), ".")
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return pathpolicy.IsManifest(entry.Name()) })
}

func (w *walk) enter(name, reached string, create bool) error {
	if create {
		if err := w.here().Mkdir(name, 0o755); err == nil {
			w.made = append(w.made, entry{w.here(), name})
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	inspected, err := w.here().Lstat(name)
	if err != nil {
		return err
	}
	if !inspected.IsDir() {
		return notAFolder(reached)
	}
	// The final "/." makes the open fail, and not wait, if a pipe has taken the folder's place.
	folder, err := w.here().OpenRoot(name + "/.")
	if err != nil {
		return err
	}
	w.open = append(w.open, folder)
	if opened, err := folder.Stat("."); err != nil || !os.SameFile(inspected, opened) {
		return notAFolder(reached)
	}
	if _, err := folder.Lstat(".git"); err == nil {
		return excluded(reached) // another checkout
	}
	return nil
}

func (w *walk) create(name string, content func(io.Writer) error) error {
	file, err := w.here().OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return taken(path.Join(w.target.Folder, name))
	}
	if err != nil {
		return err
	}
	w.made = append(w.made, entry{w.here(), name})
	return errors.Join(content(file), file.Close())
}

func (w *walk) undo() {
	for _, made := range slices.Backward(w.made) {
		_ = made.folder.Remove(made.name) // a folder that somebody has filled meanwhile stays
	}
}

func (w *walk) close() {
	for _, folder := range w.open {
		_ = folder.Close()
	}
}

const anotherFolder = `name a new folder inside the workspace, such as "atlas"`

func excluded(folder string) error {
	return refusal.BadInput("export-folder-excluded", fmt.Sprintf("%q is excluded from analysis, so nothing is exported there", folder), anotherFolder)
}

func notAFolder(folder string) error {
	return refusal.BadInput("export-folder-invalid", fmt.Sprintf("%q is a link or a file, not a folder", folder), anotherFolder)
}

func taken(file string) error {
	return refusal.Blocked("export-would-overwrite", fmt.Sprintf("%q exists, and an export overwrites nothing", file), "move it away, or "+anotherFolder)
}
