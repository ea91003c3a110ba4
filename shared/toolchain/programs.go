package toolchain

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"repoatlas/shared/gitlocate"
)

var (
	// commonTools are often links from a folder on PATH to an installation elsewhere. Other links
	// there may lead to anything, and are followed only for the recipe's own command.
	commonTools = strings.Fields(`go gofmt node npm npx pnpm yarn corepack bun deno python python3 pytest uv poetry tox
		cargo rustc java mvn gradle ruby bundle php perl make cmake ninja cc gcc g++ clang git`)

	// installedParts are what a program in <prefix>/bin needs of its prefix.
	installedParts = strings.Fields(`lib lib64 libexec include share`)
	// dedicatedMarks show that a prefix holds one toolchain and nothing else: Go, a JDK, Maven, a
	// virtual or conda environment, Homebrew, Volta, a version manager.
	dedicatedMarks = strings.Fields(`pkg/tool lib/modules bin/m2.conf pyvenv.cfg conda-meta Cellar bin/volta-shim
		libexec/pyenv libexec/rbenv libexec/nodenv libexec/goenv`)
	// managerParts are what a shim needs of its version manager's folder.
	managerParts = strings.Fields(`bin libexec versions installs plugins version`)

	installedCredentials = strings.Fields(`etc/npmrc pip.conf .condarc condarc conf/settings.xml credentials.toml
		versions/*/etc/npmrc versions/*/pip.conf installs/*/*/etc/npmrc tools/image/node/*/etc/npmrc`)
	sharedFolders = strings.Fields(`/tmp /var /var/tmp /run /opt /srv /home /root /mnt /media /etc /dev/shm`)
)

// isShared reports whether a folder holds much that has nothing to do with any toolchain.
func (k *Kit) isShared(dir string) bool {
	if slices.Contains(sharedFolders, dir) || filepath.Dir(dir) == "/home" || dir == filepath.Clean(k.Env["TMPDIR"]) {
		return true
	}
	if slices.Contains([]string{".local", ".config", ".cache"}, filepath.Base(dir)) || strings.HasSuffix(dir, "/.local/share") {
		return true
	}
	return dir == "/" || gitlocate.Within(dir, k.home) || gitlocate.Within(dir, k.untrusted)
}

// showProgramFolder shows a canonical folder of programs, with as little around it as they need.
func (k *Kit) showProgramFolder(dir string) {
	if k.visited[dir] || k.isShared(dir) || !k.Show(dir) {
		return
	}
	k.visited[dir] = true
	prefix, name := filepath.Dir(dir), filepath.Base(dir)
	var parts []string
	switch {
	case filepath.Base(prefix) == ".local":
		parts = []string{"lib"} // pip --user, npm --prefix
	case k.isShared(prefix) || !slices.Contains([]string{"bin", "sbin", "condabin", "shims"}, name):
	case slices.ContainsFunc(dedicatedMarks, func(mark string) bool { return exists(filepath.Join(prefix, mark)) }):
		parts = []string{"."}
	case name == "shims":
		parts = managerParts
	default:
		parts = installedParts
	}
	for _, part := range parts {
		k.Show(filepath.Join(prefix, part))
	}
}

// ShowProgram shows a program, what was installed with it, and its interpreter if it is a script.
func (k *Kit) ShowProgram(program string) {
	resolved, trusted := k.Resolve(program)
	if !trusted {
		return
	}
	k.showInstallation(program)
	if interpreter := Interpreter(resolved); interpreter != "" {
		k.showInstallation(interpreter)
	}
}

// showInstallation looks at every link on the way: a virtual environment's python is a link to
// another installation, and needs both.
func (k *Kit) showInstallation(program string) {
	for range maxLinks {
		dir, trusted := k.Resolve(filepath.Dir(program))
		if !trusted {
			return
		}
		if packages, _, inside := strings.Cut(dir+"/", "/node_modules/"); inside {
			k.Show(packages + "/node_modules")
		} else if filepath.Base(dir) == "bin" {
			k.showProgramFolder(dir)
		}
		program = filepath.Join(dir, filepath.Base(program))
		text, isLink := k.readLink(program)
		if !isLink {
			break
		}
		if program = text; !filepath.IsAbs(text) {
			program = filepath.Join(dir, text)
		}
	}
	if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() {
		k.Show(program)
	}
}

// Interpreter returns the program that a script's first line names, or "".
func Interpreter(script string) string {
	const maxLineBytes = 256
	file, err := os.OpenFile(script, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, maxLineBytes)).ReadString('\n')
	rest, isScript := strings.CutPrefix(line, "#!")
	if words := strings.Fields(rest); isScript && len(words) > 0 {
		return words[0]
	}
	return ""
}
