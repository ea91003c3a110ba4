package source

import (
	"maps"
	"slices"
	"testing"
	"time"

	"repoatlas/shared/plugintest"
)

func listAll(t *testing.T, root string, memory *Memory, maxFiles int64) *Disk {
	t.Helper()
	disk, err := OpenDisk(root, maxFiles)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(disk.Close)
	if !datesFolders(disk.root) {
		t.Skip("folders are not remembered on this file system")
	}
	if err := disk.Recall(t.Context(), memory); err != nil {
		t.Fatal(err)
	}
	if _, err := disk.List(t.Context(), []string{"", "kept/", "grown/"}, nil); err != nil {
		t.Fatal(err)
	}
	return disk
}

func TestOnlyUnchangedFoldersAreRecalled(t *testing.T) {
	root := plugintest.Folder(t, map[string]string{"kept/edited": "x", "grown/old": "x"})
	time.Sleep(2 * fineTick)
	memory := listAll(t, root, nil, 100).Memory()
	plugintest.Write(t, root, map[string]string{"kept/edited": "longer", "grown/new": "x"})

	recalled := listAll(t, root, memory, 100).recalled
	if got := slices.Sorted(maps.Keys(recalled)); !slices.Equal(got, []string{"", "kept/"}) {
		t.Fatalf("recalled %q", got)
	}
	if size := recalled["kept/"].Entries[0].Metadata.Size; size != int64(len("longer")) {
		t.Errorf("the edited file has the size %d", size)
	}
	if held := listAll(t, root, nil, 1).Memory().folders; len(held) != 1 {
		t.Errorf("with room for two names, %d folders are remembered", len(held))
	}
}
