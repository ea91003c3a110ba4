package main

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func TestTheVersionIsFoundInEachKindOfProject(t *testing.T) {
	const member = `{"name": "@demo/a", "version": "1.2.0", "license": "MIT"}`
	for name, c := range map[string]struct {
		source string
		files  files
	}{
		"Cargo, dual licence": {"Cargo.toml", files{"Cargo.toml": "[package]\nname = 'demo'\nversion = '1.2.0'\nlicense = 'MIT/Apache-2.0'\n", "LICENSE": gone, "LICENSE-MIT": mit, "LICENSE-APACHE": apache}},
		"Cargo, inherited":    {"Cargo.toml", files{"Cargo.toml": "[workspace.package]\nversion = '1.2.0'\n[package]\nname = 'demo'\nversion.workspace = true\n"}},
		"Cargo, virtual":      {"crates/a/Cargo.toml", files{"Cargo.toml": "[workspace]\nmembers = ['crates/*']\n", "crates/a/Cargo.toml": "[package]\nname = 'a'\nversion = '1.2.0'\n", "crates/x/Cargo.toml": "[package]\nname = 'x'\nversion = '0.1.0'\npublish = false\n"}},
		"Cargo, locked":       {"Cargo.toml", files{"Cargo.toml": "[package]\nname = 'demo'\nversion = '1.2.0'\n", "Cargo.lock": "[[package]]\nname = \"demo\"\nversion = \"0.9.0\"\nsource = \"registry\"\n\n[[package]]\nname = \"demo\"\nversion = \"1.2.0\"\n"}},
		"Python":              {"pyproject.toml", files{"pyproject.toml": "[project]\nname = 'demo'\nversion = '1.2.0'\nlicense = {text = 'MIT License'}\n", "package.json": `{"devDependencies": {}}`}},
		"Poetry":              {"pyproject.toml", files{"pyproject.toml": "[tool.poetry]\nname = 'demo'\nversion = '1.2.0'\nlicense = 'MIT'\n"}},
		"setuptools attr":     {"pyproject.toml", files{"pyproject.toml": "[project]\nname = 'demo'\ndynamic = ['version']\n[tool.setuptools.dynamic]\nversion = {attr = 'demo.VERSION'}\n", "src/demo/__init__.py": "VERSION: str = '1.2.0'\n"}},
		"Hatch path":          {"pyproject.toml", files{"pyproject.toml": "[project]\nname = 'demo'\ndynamic = ['version']\n[tool.hatch.version]\npath = 'd/about.py'\n", "d/about.py": "__version__ = \"1.2.0\"\n"}},
		"version from a tag":  {"CHANGELOG.md", files{"pyproject.toml": "[project]\nname = 'demo'\ndynamic = ['version']\n[tool.setuptools_scm]\n"}},
		"maturin":             {"Cargo.toml", files{"pyproject.toml": "[project]\nname = 'demo'\ndynamic = ['version']\n", "Cargo.toml": "[package]\nname = 'demo'\nversion = '1.2.0'\n"}},
		"setup.cfg":           {"setup.cfg", files{"pyproject.toml": "[tool.black]\n", "setup.cfg": "[metadata]\nname = demo\nversion = file: VERSION\n", "VERSION": "1.2.0\n"}},
		"setup.py":            {"setup.py", files{"setup.py": "setup(name='demo',\n  version='1.2.0')\n"}},
		"Go":                  {"CHANGELOG.md", files{"go.mod": "module demo\n", "package.json": `{"private": true, "version": "0.1.0"}`}},
		"semantic-release":    {"CHANGELOG.md", files{"package.json": `{"name": "demo", "version": "0.0.0-development"}`}},
		"npm workspaces":      {"p/a/package.json", files{"package.json": `{"private": true, "workspaces": ["p/*"]}`, "p/a/package.json": member, "p/b/package.json": `{"name": "b", "version": "1.2.0"}`}},
		"pnpm, named package": {"p/core/package.json", files{"package.json": `{"name": "a-monorepo"}`, "pnpm-workspace.yaml": "packages: [p/*]", "p/core/package.json": member, "p/b/package.json": `{"name": "b", "version": "7.0.0"}`}},
		"Lerna":               {"package.json", files{"package.json": `{"private": true}`, "lerna.json": `{"version": "1.2.0"}`}},
		"named by the policy": {"x/package.json", files{policyFile: "manifest: x/package.json", "package.json": "broken", "x/package.json": member}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, kept := c.files["package.json"]; !kept {
				c.files["package.json"] = gone
			}
			mustMention(t, newProject(t, c.files).expect(), "version 1.2.0, from "+c.source)
		})
	}
}

func TestPackagesThatDifferAreCheckedInTheirOwnFolders(t *testing.T) {
	p := newProject(t, files{
		"package.json":     `{"private": true, "workspaces": ["p/*"]}`,
		"p/a/package.json": `{"name": "a", "version": "2.0.0"}`, "p/a/CHANGELOG.md": "## 2.0.0\n- a\n", "p/a/src/x": "1",
		"p/b/package.json": `{"name": "b", "version": "3.0.0"}`,
	})
	mustMention(t, p.expect("package-metadata-invalid"), "p/a 2.0.0, p/b 3.0.0")
	p.git("tag", "v2.0.0")
	p.git("tag", "a@1.0.0")
	p.at("p/a/src").expect()
	p.git("tag", "a@2.0.0")
	p.at("p/a").expect("candidate-tag-already-created")
}

func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestTheWayAFileIsSavedChangesNothing(t *testing.T) {
	clean := files{
		policyFile:     "documents:\n  releaseChecklist: list.md\nrequiredText:\n  README.md: from source\nversionFiles:\n  - Cargo.toml\n",
		"Cargo.toml":   "[package]\nname = 'demo'\nversion = '1.2.0'\nlicense = 'MIT'\n",
		"package.json": readyFiles["package.json"],
		"CHANGELOG.md": readyFiles["CHANGELOG.md"],
		"list.md":      "- [x] done\n- [ ] open\n",
	}
	for name, save := range map[string]func(string) string{
		"clean":      strings.Clone,
		"BOM":        func(text string) string { return "\ufeff" + text },
		"CRLF":       strings.NewReplacer("\n", "\r\n").Replace,
		"CR":         strings.NewReplacer("\n", "\r").Replace,
		"UTF-16":     inUTF16,
		"upper case": strings.ToUpper,
		"lower case": strings.ToLower,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			saved := files{}
			for path, text := range clean {
				saved[path] = save(text)
			}
			report := newProject(t, saved).expect("checklist-item-pending")
			mustMention(t, report, "version 1.2.0, from Cargo.toml")
			mustMention(t, report, "the text agrees")
		})
	}
}

func TestABrokenPolicyGetsExit2WithItsLine(t *testing.T) {
	stdout, stderr, exit := newProject(t, files{policyFile: "branch: main\n\ncommand: make\n"}).run()
	if exit != 2 || stdout != "" || !strings.Contains(stderr, policyFile+`: line 3: unknown key "command"`) {
		t.Errorf("exit %d: %s%s", exit, stdout, stderr)
	}
}
