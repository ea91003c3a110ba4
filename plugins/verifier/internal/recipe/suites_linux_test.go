package recipe_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"repoatlas/shared/plugintest"
	"repoatlas/shared/sandbox"
)

// bare runs a command outside the sandbox, to install or to warm a cache. Without it, the test is skipped.
func bare(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = dir
	output, err := command.Output()
	if err != nil {
		t.Skipf("this machine cannot run %q: %v", argv, err)
	}
	return strings.TrimSpace(string(output))
}

// verifies shows that a suite passes with a harmless patch, and fails with one that breaks the code.
// The two are of one length, so that no cache can tell them apart by size.
func verifies(t *testing.T, root, file string, argv ...string) (output string) {
	t.Helper()
	suite := trial{workspace: root, Spec: sandbox.Spec{Command: argv[0], Args: argv[1:]}}
	patch := func(to string) string {
		return patched(t, root, files{file: strings.Replace(content(root, file), "40 + 2", to, 1)})
	}
	good, broken := patch("41 + 1"), patch("41 + 2")
	passed := suite.on(good).pass(t)
	lists(t, passed.GetChangedFiles(), "")
	if failed := suite.on(broken).run(t); failed.GetExitCode() == 0 || !strings.Contains(failed.GetStdout()+failed.GetStderr(), "43") {
		t.Errorf("the breaking patch did not fail its test: %v", failed)
	}
	return passed.GetStdout() + passed.GetStderr()
}

func TestGoWithAThirdPartyModule(t *testing.T) {
	t.Parallel()
	// This module's own requirement is in the cache, or the test could not have been built.
	version := bare(t, ".", "go", "list", "-m", "-f", "{{.Version}}", "golang.org/x/sys")
	verifies(t, plugintest.Repository(t, files{
		"go.mod":    "module m\n\ngo 1.26.0\n\nrequire golang.org/x/sys " + version + "\n",
		"go.sum":    content("../../go.sum"),
		"a.go":      "package m\n\nimport _ \"golang.org/x/sys/unix\"\n\nvar N = 40 + 2\n",
		"a_test.go": "package m\n\nimport \"testing\"\n\nfunc TestN(t *testing.T) {\n\tif N != 42 {\n\t\tt.Fatal(N)\n\t}\n}\n",
	}), "a.go", "go", "test", "-vet=off", "./...")
}

func TestNpmInAWorkspaceMonorepo(t *testing.T) {
	t.Parallel()
	root := plugintest.Repository(t, files{
		"package.json":              `{"private": true, "workspaces": ["packages/*"]}`,
		"packages/lib/package.json": `{"name": "lib", "version": "1.0.0"}`,
		"packages/lib/index.js":     "module.exports = 40 + 2\n",
		"packages/app/package.json": `{"name": "app", "dependencies": {"lib": "1.0.0"}, "scripts": {"test": "node test.js"}}`,
		"packages/app/test.js":      "require('assert').equal(require('lib'), 42)\n",
	})
	bare(t, root, "npm", "install", "--offline", "--no-audit", "--no-update-notifier", "--cache", t.TempDir())
	verifies(t, root, "packages/lib/index.js", "npm", "test", "--workspace", "app")
}

func TestCargoRebuildsOnlyWhatThePatchTouches(t *testing.T) {
	t.Parallel()
	root := plugintest.Repository(t, files{
		"Cargo.toml":     "[package]\nname = \"app\"\nversion = \"1.0.0\"\n[lib]\ndoctest = false\n[dependencies]\ndep = { path = \"dep\" }\n",
		"src/lib.rs":     "#[test]\nfn n() { assert_eq!(40 + 2, dep::N); }\n",
		"dep/Cargo.toml": "[package]\nname = \"dep\"\nversion = \"1.0.0\"\n",
		"dep/src/lib.rs": "pub const N: i32 = 42;\n",
	})
	bare(t, root, "cargo", "test", "--offline")
	if output := verifies(t, root, "src/lib.rs", "cargo", "test"); strings.Contains(output, "Compiling dep") {
		t.Errorf("the cache was cold:\n%s", output)
	}
}

func TestPythonWithAnEditableInstall(t *testing.T) {
	t.Parallel()
	root := plugintest.Repository(t, files{
		"src/pkg/__init__.py": "N = 40 + 2\n",
		"test_n.py":           "import unittest, pkg\nclass T(unittest.TestCase):\n    def test_n(self): self.assertEqual(pkg.N, 42)\n",
	})
	bare(t, root, "python3", "-m", "venv", "--without-pip", ".venv")
	packages := bare(t, root, ".venv/bin/python", "-c", "import site; print(site.getsitepackages()[0])")
	must(t, os.WriteFile(filepath.Join(packages, "__editable__.pkg.pth"), []byte(root+"/src\n"), 0o644))
	bare(t, root, ".venv/bin/python", "-m", "compileall", "-q", "src")
	verifies(t, root, "src/pkg/__init__.py", ".venv/bin/python", "-m", "unittest")
}
