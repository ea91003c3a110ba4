package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/refusal"
	"repoatlas/shared/toolchain"
)

// A kind is a way to put something in the root. Of two entries for one path, the later kind wins.
type kind int

const (
	private   kind = iota // an empty folder that can be written
	bound                 // the host's own, read-only
	shown                 // the same through an overlay, which cuts off sockets and pipes
	throwAway             // an overlay whose changes are kept in memory
	cached                // the same, or empty if its file system allows no overlay
	writable              // the host's own
	procFS
	terminals
	link
	file    // made of content
	removed // deleted from an overlay
	masked  // covered with something empty
	history // GitDir, or a file that points at it
)

type entry struct {
	kind kind
	// target is a path in the root. source is one on the host, or a link's text.
	target, source string
	content        []byte
}

// A Request is all that a plan is made from.
type Request struct {
	Spec      Spec
	Workspace string
	// Env is the operator's, from toolchain.Environment.
	Env map[string]string
	// Rehearsal plans just enough of the tree to find the command, and nothing writable.
	Rehearsal bool
	// Confine and Verifier are the binaries, and SocketDir is the verifier's socket folder.
	Confine, Verifier, SocketDir string
}

// A Plan lists what a root will hold.
type Plan struct {
	Layout Layout

	request   Request
	policy    *pathpolicy.Policy
	entries   []entry
	inventory Inventory
	// base is the host's folder that is shown as the tree.
	base   string
	timing timing
}

// NewPlan reads the host and changes nothing. Its errors are refusals.
func NewPlan(request Request) (*Plan, error) {
	p := &Plan{request: request, policy: pathpolicy.New(nil, request.Spec.SensitivePatterns)}
	repository, err := p.findRepository()
	if err != nil {
		return nil, err
	}
	env := map[string]string{"LANG": "C.UTF-8"}
	maps.Copy(env, request.Env)
	maps.Copy(env, request.Spec.Env)
	kit := toolchain.Locate(env, p.Layout.Tree)
	p.timing.externalTarget = kit.ExternalTarget

	if err := p.findProgram(kit); err != nil {
		return nil, err
	}
	granted, err := p.addReadPaths(kit)
	if err != nil {
		return nil, err
	}
	p.addSystem(kit)
	p.addKit(kit)
	if err := p.addTree(repository, granted); err != nil {
		return nil, err
	}
	if !p.addHistory(repository) {
		kit.Env["GOFLAGS"] = strings.TrimSpace(kit.Env["GOFLAGS"] + " -buildvcs=false")
	}
	for _, name := range slices.Sorted(maps.Keys(kit.Env)) {
		p.Layout.Env = append(p.Layout.Env, name+"="+kit.Env[name])
	}
	p.settle()
	return p, nil
}

func (p *Plan) add(k kind, target, source string) {
	p.entries = append(p.entries, entry{kind: k, target: target, source: source})
}

func (p *Plan) addFile(target string, content []byte) {
	p.entries = append(p.entries, entry{kind: file, target: target, content: content})
}

// expand makes a path of the recipe's absolute.
func (p *Plan) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(cmp.Or(p.request.Env["HOME"], fallbackHome), rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.request.Workspace, path)
}

func (p *Plan) findProgram(kit *toolchain.Kit) error {
	command := p.request.Spec.Command
	switch {
	case command == "":
		return nil
	case strings.Contains(command, "/"):
		p.Layout.Program = p.expand(command)
	default:
		var found bool
		if p.Layout.Program, found = (gitlocate.Operator{Path: p.request.Env["PATH"]}).LookPath(command, p.Layout.Tree); !found {
			return refusal.BadInput(CodeCommandMissing, fmt.Sprintf("the recipe's command %q is not on PATH outside the repository", command),
				"install it, or write its path, such as .venv/bin/pytest; its arguments belong in args")
		}
	}
	kit.ShowProgram(p.Layout.Program)
	return nil
}

// addReadPaths returns those that lie in the tree, relative to its root.
func (p *Plan) addReadPaths(kit *toolchain.Kit) (inTree []string, err error) {
	for _, given := range p.request.Spec.ReadPaths {
		path, fault := p.expand(given), ""
		resolved, err := filepath.EvalSymlinks(path)
		switch {
		case err != nil:
			fault = "does not exist or cannot be reached"
		case resolved == "/" || isKernelFolder(resolved):
			fault = "would show the machine itself"
		case resolved == path && gitlocate.Within(p.Layout.Tree, path):
			inTree = append(inTree, p.relative(path))
		case !kit.Show(path):
			fault = "leads through a link in the repository"
		}
		if fault != "" {
			return nil, refusal.BadInput("recipe-read-path-invalid", fmt.Sprintf("the recipe's read path %q %s", given, fault),
				"name the real file or folder in readPaths, or remove the entry")
		}
	}
	return inTree, nil
}

func (p *Plan) relative(path string) string {
	rel, _ := filepath.Rel(p.Layout.Tree, path)
	return rel
}

func (p *Plan) addKit(kit *toolchain.Kit) {
	for _, path := range kit.Shown {
		if isKernelFolder(path) {
			continue
		}
		// Even in a system folder: CARGO_HOME may be /usr/local/cargo, which is covered.
		p.add(shown, path, path)
		if !isSystem(path) {
			p.maskSensitiveIn(path)
		}
	}
	for _, cache := range slices.Concat(kit.Downloads, kit.BuildCaches) {
		switch {
		case !gitlocate.IsRealDir(cache):
			if !slices.ContainsFunc(p.entries, func(e entry) bool { return e.kind == private && gitlocate.Within(e.target, cache) }) {
				p.add(private, cache, "")
			}
		case isOurs(cache) || slices.Contains(kit.Downloads, cache) && isReadable(cache):
			p.add(cached, cache, cache)
		default: // we could not write below its top
			p.add(private, cache, "")
		}
	}
	for path, text := range kit.Links {
		if !isKernelFolder(path) {
			p.add(link, path, text)
		}
	}
	for path, content := range kit.Settings {
		p.addFile(path, content)
	}
	for _, path := range kit.Credentials {
		if !slices.Contains(kit.Shown, path) {
			p.add(masked, path, "")
		}
	}
}

// maskSensitiveIn looks no deeper than dir itself: below it, libraries keep certificates and fixtures.
func (p *Plan) maskSensitiveIn(dir string) {
	children, _ := os.ReadDir(dir)
	for _, child := range children {
		if p.isSensitive(child.Name(), child.IsDir()) {
			if info, err := child.Info(); err == nil && (child.IsDir() || info.Mode()&0o111 == 0) {
				p.add(masked, filepath.Join(dir, child.Name()), "")
			}
		}
	}
}

// isSensitive holds for a folder if everything in it would be.
func (p *Plan) isSensitive(rel string, isDir bool) bool {
	if isDir {
		rel += "/any.go"
	}
	return p.policy.Sensitive(rel)
}

// settle puts parents first, drops what a parent already shows, and derives the recipe's rights.
func (p *Plan) settle() {
	slices.SortStableFunc(p.entries, func(a, b entry) int {
		return cmp.Or(strings.Compare(a.target+"/", b.target+"/"), cmp.Compare(a.kind, b.kind))
	})
	// The view of .git is a copy of mounts that must exist by then.
	if at := slices.IndexFunc(p.entries, func(e entry) bool { return e.kind == history }); at >= 0 {
		p.entries = slices.Concat(p.entries[:at], p.entries[at+1:], p.entries[at:at+1])
	}
	var kept, above []entry
	for _, e := range p.entries {
		for len(above) > 0 && !gitlocate.Within(above[len(above)-1].target, e.target) {
			above = above[:len(above)-1]
		}
		if len(above) > 0 && covers(above[len(above)-1], e) {
			continue
		}
		kept = append(kept, e)
		if e.kind < link || e.kind == masked {
			above = append(above, e)
		}
		if gitlocate.Within(PrivateDir, e.target) || e.kind >= link && e.kind != file || gitlocate.Within(p.Layout.Tree, filepath.Dir(e.target)) {
			continue
		}
		if e.kind == private || e.kind == throwAway || e.kind == cached || e.kind == writable || e.kind == terminals || isDevice(e.target) {
			p.Layout.Writable = append(p.Layout.Writable, e.target)
		} else {
			p.Layout.Readable = append(p.Layout.Readable, e.target)
		}
	}
	p.entries = kept
}

// covers reports whether parent makes e needless. A folder that must be made cannot be, in a read-only parent.
func covers(parent, e entry) bool {
	if parent.kind == bound || parent.kind == shown {
		return e.kind == shown && e.source == e.target || e.kind == private && !exists(e.target)
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
