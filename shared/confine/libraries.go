//go:build linux && (amd64 || arm64)

package confine

import (
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var systemLibraryDirs = []string{"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"}

// programRules lets one program start: itself, its loader and the libraries that it names.
func programRules(program string) []rule {
	rules := []rule{{program, runAccess}}
	loader, needed, searched := dynamicSection(program)
	if loader == "" {
		return rules
	}
	rules = append(rules, rule{loader, runAccess}, rule{"/etc/ld.so.cache", readAccess})
	if resolved, err := filepath.EvalSymlinks(loader); err == nil {
		searched = append(searched, filepath.Dir(resolved))
	}
	searched = append(searched, systemLibraryDirs...)

	for i := 0; i < len(needed); i++ {
		copies := findLibrary(needed[i], searched)
		if len(copies) == 0 {
			// Only the loader's cache knows where it is.
			copies = systemLibraryDirs
		}
		for _, library := range copies {
			rules = append(rules, rule{library, readAccess})
		}
		_, further, dirs := dynamicSection(copies[0])
		searched = append(searched, dirs...)
		for _, name := range further {
			if !slices.Contains(needed, name) {
				needed = append(needed, name)
			}
		}
	}
	return rules
}

// findLibrary returns every copy that the loader might choose.
func findLibrary(name string, dirs []string) []string {
	var copies []string
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			copies = append(copies, path)
		}
	}
	return copies
}

func dynamicSection(path string) (loader string, needed, searched []string) {
	file, err := elf.Open(path)
	if err != nil {
		return "", nil, nil
	}
	defer file.Close()

	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(segment.Open())
			loader = strings.TrimRight(string(name), "\x00")
		}
	}
	needed, _ = file.ImportedLibraries()
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, _ := file.DynString(tag)
		for _, list := range lists {
			searched = append(searched, filepath.SplitList(strings.ReplaceAll(list, "$ORIGIN", filepath.Dir(path)))...)
		}
	}
	return loader, needed, searched
}
