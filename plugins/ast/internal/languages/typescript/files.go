package typescript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/language"
)

// A search looks for one import's file. Its methods return "" if they find nothing.
type search struct {
	*resolver
	config *config
	folder string // the importer's
	form   uint8
	tried  []string
	// rivals holds the candidates, if there were several and none to prefer.
	rivals []string
}

// substitutes lists, for the extension that an import is written with, those that the compiler
// tries, in its order.
var substitutes = []struct{ written, tried []string }{
	{[]string{".d.mts", ".mts", ".mjs"}, []string{".mts", ".d.mts", ".mjs"}},
	{[]string{".d.cts", ".cts", ".cjs"}, []string{".cts", ".d.cts", ".cjs"}},
	{[]string{".d.ts", ".ts", ".js"}, implicitExtensions},
	{[]string{".tsx", ".jsx"}, []string{".tsx", ".ts", ".d.ts", ".jsx", ".js"}},
	{[]string{".json"}, []string{".d.json.ts", ".json"}},
}

var (
	implicitExtensions = []string{".ts", ".tsx", ".d.ts", ".js", ".jsx"}
	// Node.js and bundlers add these, and the compiler does not.
	bundlerExtensions = []string{".json", ".mjs", ".mts", ".cjs", ".cts", ".vue", ".svelte", ".node"}
	allExtensions     = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts"}
)

// splitExtension returns no substitutes if the compiler does not know the extension.
func splitExtension(file string) (stem string, tried []string) {
	for _, rule := range substitutes {
		for _, written := range rule.written {
			if stem, found := strings.CutSuffix(file, written); found {
				return stem, rule.tried
			}
		}
	}
	return file, nil
}

func (s *search) withExtensions(stem string, extensions ...string) string {
	suffixes := s.config.suffixes
	if len(suffixes) == 0 {
		suffixes = []string{""}
	}
	for _, extension := range extensions {
		for _, suffix := range suffixes {
			if s.workspace.HasFile(stem + suffix + extension) {
				return stem + suffix + extension
			}
		}
	}
	return ""
}

// asWritten finds a file whose extension is spelled out.
func (s *search) asWritten(candidate string) string {
	if stem, extensions := splitExtension(candidate); extensions != nil {
		return s.withExtensions(stem, extensions...)
	}
	if extension := path.Ext(candidate); extension != "" {
		return s.withExtensions(strings.TrimSuffix(candidate, extension), ".d"+extension+".ts")
	}
	return ""
}

func (s *search) asFile(candidate string) string {
	if file := s.asWritten(candidate); file != "" {
		return file
	}
	return s.withExtensions(candidate, implicitExtensions...)
}

// asField finds a file that package.json names, where a TypeScript extension means what it says.
func (s *search) asField(candidate string) string {
	if strings.HasSuffix(candidate, "ts") || strings.HasSuffix(candidate, ".tsx") {
		if s.workspace.HasFile(candidate) {
			return candidate
		}
	}
	return s.asWritten(candidate)
}

func (s *search) index(folder string) string {
	return s.withExtensions(path.Join(folder, "index"), implicitExtensions...)
}

func (s *search) asFolder(folder string) string {
	if !s.workspace.HasFolder(folder) {
		return ""
	}
	if p := s.packages[folder]; p != nil && cmp.Or(p.types, p.main) != "" {
		entry := path.Join(folder, cmp.Or(p.types, p.main))
		if file := cmp.Or(s.asField(entry), s.asFile(entry), s.index(entry)); file != "" {
			return file
		}
	}
	return s.index(folder)
}

// asCompiler tries a candidate as the compiler does. One that ends in a slash can only be a folder.
func (s *search) asCompiler(candidate string) string {
	candidate, folderOnly := strings.CutSuffix(candidate, "/")
	s.tried = append(s.tried, candidate)
	if !s.workspace.HasFolder(language.Dir(candidate)) {
		return ""
	}
	if !folderOnly {
		if file := s.asFile(candidate); file != "" {
			return file
		}
	}
	return s.asFolder(candidate)
}

// asBundler finds what the compiler does not: an asset, an unusual extension, or the source of a
// file that has not been built.
func (s *search) asBundler(candidate string) string {
	candidate = strings.TrimSuffix(candidate, "/")
	if s.workspace.HasFile(candidate) {
		return candidate
	}
	for _, stem := range []string{candidate, path.Join(candidate, "index")} {
		var found []string
		for _, extension := range bundlerExtensions {
			found = append(found, s.withExtensions(stem, extension))
		}
		if file := s.only(found); file != "" || len(s.rivals) > 0 {
			return file
		}
	}
	if p := s.packages[candidate]; p != nil {
		return s.entryOf(p)
	}
	return s.sourceOf(candidate)
}

// entryOf tries all the entry points of a package without `exports`.
func (s *search) entryOf(p *npmPackage) string {
	for _, entry := range slices.Concat([]string{p.types, p.main}, p.otherEntries) {
		if entry == "" {
			continue
		}
		entry = path.Join(p.folder, entry)
		if file := cmp.Or(s.asCompiler(entry), s.withExtensions(entry, ""), s.sourceOf(entry)); file != "" {
			return file
		}
	}
	return s.index(path.Join(p.folder, "src"))
}

// only returns the one file among found, and notes the rivals if there are several.
func (s *search) only(found []string) string {
	slices.Sort(found)
	switch found = slices.DeleteFunc(slices.Compact(found), func(file string) bool { return file == "" }); len(found) {
	case 0:
		return ""
	case 1:
		return found[0]
	}
	s.rivals = found
	return ""
}

var outputFolders = language.Words("dist lib build out output es esm cjs commonjs mjs umd types typings dts module modern legacy")

// sourceOf returns the file from which a package's build would make output.
func (s *search) sourceOf(output string) string {
	p := s.packageOf(language.Dir(output))
	if p == nil {
		return ""
	}
	var found []string
	for _, project := range s.projects[p.folder] {
		for _, option := range []string{"outDir", "declarationDir"} {
			if rest, inside := language.Below(project.path(option), output); inside {
				found = append(found, s.sourceBelow(rest, project.sourceRoots()...))
			}
		}
	}
	if file := s.only(found); file != "" || len(s.rivals) > 0 {
		return file
	}
	// A bundler's configuration is a program, so only the convention can be followed.
	rest, _ := language.Below(p.folder, output)
	for {
		first, deeper, _ := strings.Cut(rest, "/")
		if !outputFolders[first] {
			return ""
		}
		rest = deeper
		if file := s.sourceBelow(rest, path.Join(p.folder, "src"), path.Join(p.folder, "source"), p.folder); file != "" {
			return file
		}
	}
}

func (c *config) sourceRoots() []string {
	if root := c.path("rootDir"); root != "" {
		return []string{root}
	}
	roots := []string{path.Join(c.folder, "src"), c.folder}
	if len(c.include) == 1 {
		fixed, _, _ := strings.Cut(c.include[0], "/*")
		roots = slices.Insert(roots, 0, fixed)
	}
	return roots
}

func (s *search) sourceBelow(output string, roots ...string) string {
	stem, _ := splitExtension(output)
	for _, root := range roots {
		source := path.Join(root, stem)
		if file := cmp.Or(s.withExtensions(source, allExtensions...), s.withExtensions(path.Join(root, output), ""), s.index(source)); file != "" {
			return file
		}
	}
	return ""
}
