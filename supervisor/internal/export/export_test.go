package export

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
)

func listing(t *testing.T, root string) (paths []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths[1:]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func someText(out io.Writer) error {
	_, err := io.WriteString(out, "text")
	return err
}

func TestRefusedFolders(t *testing.T) {
	root := plugintest.Folder(t, map[string]string{
		"taken/graph.mmd": "mine", "file": "", "real/a": "", "app/package.json": "{}", "nested/.git/HEAD": "",
	})
	outside := plugintest.Folder(t, nil)
	must(t, errors.Join(os.Symlink(outside, root+"/out"), os.Symlink("real", root+"/in"),
		os.Symlink(outside+"/planted", root+"/real/atlas.json"), syscall.Mkfifo(root+"/pipe", 0o600)))
	settings := config.Default()
	settings.ExcludeDirs = []string{"private"}
	before := listing(t, root)

	for code, folders := range map[string][]string{
		pathpolicy.CodeOutsideWorkspace: {"../escape", "a/../b", outside},
		"export-folder-excluded":        {".git", ".GIT/x", "new/.git", "node_modules/x", "dist", "app/build/x", "private/x", "nested/x"},
		"export-folder-invalid":         {"out", "out/x", "in", "file", "file/x", "pipe"},
		"export-would-overwrite":        {"taken", "real"},
	} {
		for _, folder := range folders {
			target, err := Check(root, settings, folder)
			if err == nil {
				err = target.write(someText, someText, someText)
			}
			if err == nil || refusal.From(err).Code != code {
				t.Errorf("%s: want %s, got %v", folder, code, err)
			}
		}
	}
	if after := listing(t, root); !slices.Equal(before, after) || len(listing(t, outside)) > 0 {
		t.Errorf("a refused export left something behind: %q", after)
	}
}

func TestAcceptedFolders(t *testing.T) {
	for folder, want := range map[string]string{".": "report.md", "a/b/": "a/b/report.md", "src/build": "src/build/report.md"} {
		root := plugintest.Folder(t, map[string]string{"src/a.ts": ""})
		target, err := Check(root, config.Default(), folder)
		must(t, err)
		must(t, target.write(someText, someText, someText))
		if target.Files()[0] != want {
			t.Errorf("%s: the files are %q", folder, target.Files())
		}
		for _, file := range target.Files() {
			if text, _ := os.ReadFile(filepath.Join(root, file)); string(text) != "text" {
				t.Errorf("%s holds %q", file, text)
			}
		}
	}
}

func TestAFailureHalfWayLeavesNothing(t *testing.T) {
	root := plugintest.Folder(t, nil)
	target, err := Check(root, config.Default(), "a/b")
	must(t, err)
	err = target.write(someText, someText, func(io.Writer) error { return syscall.ENOSPC })
	if refusal.From(err).Code != "export-failed" || len(listing(t, root)) > 0 {
		t.Errorf("%v, leaving %q", err, listing(t, root))
	}
}

func TestAFileThatAppearsMeanwhileIsKept(t *testing.T) {
	root := plugintest.Folder(t, nil)
	target, err := Check(root, config.Default(), "a")
	must(t, err)
	err = target.write(func(io.Writer) error { return os.WriteFile(root+"/a/atlas.json", []byte("mine"), 0o600) }, someText, someText)
	text, _ := os.ReadFile(root + "/a/atlas.json")
	if err == nil || string(text) != "mine" || !slices.Equal(listing(t, root), []string{"a", "a/atlas.json"}) {
		t.Errorf("%v, leaving %q", err, listing(t, root))
	}
}

func TestALinkThatAppearsAfterTheCheckIsNotFollowed(t *testing.T) {
	root := plugintest.Folder(t, map[string]string{"real/a": ""})
	target, err := Check(root, config.Default(), "atlas")
	must(t, errors.Join(err, os.Symlink("real", root+"/atlas")))
	if err := target.write(someText, someText, someText); err == nil || len(listing(t, root+"/real")) != 1 {
		t.Errorf("the link was followed: %v", err)
	}
}
