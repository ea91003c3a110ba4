package plugintest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
)

// Rogue returns a new folder of binaries in which a misbehaving program stands in for plugin.
// testdata/rogue lists the faults; with any other word it is admitted, and attacks when asked to.
func Rogue(t testing.TB, plugin capability.Plugin, fault string) string {
	t.Helper()
	cache := filepath.Join(Root(t), "bin", ".test")
	if err := buildOnce(cache, "rogue", filepath.Join(Root(t), "shared/plugintest/testdata/rogue")); err != nil {
		t.Fatal(err)
	}
	bin := filepath.Join(Folder(t, nil), fault)
	Install(t, filepath.Join(cache, "rogue"), filepath.Join(bin, plugin.Binary()))
	Install(t, filepath.Join(Build(t), confine.Binary), filepath.Join(bin, confine.Binary))
	return bin
}

// Install puts a binary at another path.
func Install(t testing.TB, from, to string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		t.Fatal(err)
	}
	if os.Link(from, to) == nil {
		return
	}
	// A child that forked while the copy was open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	content, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, content, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
}
