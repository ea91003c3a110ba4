package bundle

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/evanw/esbuild/pkg/api"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/refusal"
)

const (
	sourceSpace  = "source"
	outsideSpace = "outside"

	// Assignments to these names show what the linker made of the function's name.
	exportMarker = "__repoatlas_export"
	localMarker  = "__repoatlas_local"

	importMeta = "__import_meta"
	// Decorators are accepted in their older form, which is the one that code in use has.
	tsconfig = `{"compilerOptions":{"experimentalDecorators":true}}`
)

var loaders = map[string]api.Loader{
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX,
	".js": api.LoaderJSX, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS, ".jsx": api.LoaderJSX, ".json": api.LoaderJSON,
}

// Handles reports whether a file can hold a function.
func Handles(file string) bool {
	loader, known := loaders[path.Ext(file)]
	return known && loader != api.LoaderJSON
}

// A tree is what is known of one version of the repository.
type tree struct {
	entry, function string
	sources         map[string]*modelv1.Source
	// absent is nil when every path without a source is absent.
	absent map[string]bool
}

// only returns the tree with nothing but these files.
func (t tree) only(files []string) tree {
	sources := make(map[string]*modelv1.Source, len(files))
	for _, file := range files {
		sources[file] = t.sources[file]
	}
	return tree{entry: t.entry, function: t.function, sources: sources}
}

// linked is every file that the entry reaches, as one script. Whatever else is imported has become
// an empty module in the outside namespace.
type linked struct {
	code      string
	sourceMap []byte
}

type linker struct {
	tree
	broken map[string]bool

	mu     sync.Mutex
	wanted map[string]bool
}

func (t tree) link() (linked, error) {
	l := &linker{tree: t, broken: map[string]bool{}, wanted: map[string]bool{}}
	for {
		result := api.Build(l.options())
		if len(l.wanted) > 0 {
			return linked{}, language.Wanted(slices.Sorted(maps.Keys(l.wanted)))
		}
		if len(result.Errors) == 0 {
			return linked{sourceMap: result.OutputFiles[0].Contents, code: string(result.OutputFiles[1].Contents)}, nil
		}
		if err := l.setAside(result.Errors); err != nil {
			return linked{}, err
		}
	}
}

// setAside treats a file that does not compile as part of the outside world, since the function
// may well not need it.
func (l *linker) setAside(failures []api.Message) error {
	before := len(l.broken)
	for _, failure := range failures {
		if failure.Location != nil {
			if file, ours := strings.CutPrefix(failure.Location.File, sourceSpace+":"); ours && file != l.entry {
				l.broken[file] = true
			}
		}
	}
	if len(l.broken) > before {
		return nil
	}
	where := l.entry
	if at := failures[0].Location; at != nil {
		where = fmt.Sprintf("%s:%d", l.entry, at.Line)
	}
	return refusal.BadInput("source-invalid", fmt.Sprintf("%s does not compile: %s", where, failures[0].Text), "mend the file")
}

func (l *linker) options() api.BuildOptions {
	root, _, _ := strings.Cut(l.function, ".")
	return api.BuildOptions{
		Stdin:         &api.StdinOptions{Contents: fmt.Sprintf(`import * as __entry from "entry"; %s = __entry.%s`, exportMarker, root)},
		AbsWorkingDir: "/", Outfile: "/program.js", LogLevel: api.LogLevelSilent,
		Bundle: true, Format: api.FormatESModule, Platform: api.PlatformNeutral, Target: api.ES2022,
		Supported: map[string]bool{"dynamic-import": false}, Define: map[string]string{"import.meta": importMeta},
		IgnoreAnnotations: true, LegalComments: api.LegalCommentsNone, TsconfigRaw: tsconfig,
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		Plugins: []api.Plugin{{Name: "tree", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, l.resolve)
			build.OnLoad(api.OnLoadOptions{Filter: ".*"}, l.load)
		}}},
	}
}

func (l *linker) resolve(request api.OnResolveArgs) (api.OnResolveResult, error) {
	if request.Namespace != sourceSpace {
		return api.OnResolveResult{Namespace: sourceSpace, Path: l.entry}, nil
	}
	outside := api.OnResolveResult{Namespace: outsideSpace, Path: request.Path}
	if request.Kind == api.ResolveJSDynamicImport {
		return outside, nil
	}
	undecided := false
	for _, file := range candidates(request.Importer, request.Path) {
		if l.sources[file] != nil {
			if undecided || l.broken[file] {
				break
			}
			return api.OnResolveResult{Namespace: sourceSpace, Path: file}, nil
		}
		if l.absent != nil && !l.absent[file] {
			undecided = true
			l.mu.Lock()
			l.wanted[file] = true
			l.mu.Unlock()
		}
	}
	return outside, nil
}

// candidates lists the files that a specifier may mean, the preferred one first.
func candidates(importer, specifier string) []string {
	first, _, _ := strings.Cut(specifier, "/")
	target := path.Join(path.Dir(importer), specifier)
	if first != "." && first != ".." || strings.HasPrefix(target+"/", "../") || strings.ContainsFunc(target, unicode.IsControl) {
		return nil
	}
	extensions := []string{".js", ".jsx", ".ts", ".tsx", ".json"}
	typed := strings.Contains(path.Ext(importer), "ts")
	if typed {
		extensions = []string{".ts", ".tsx", ".js", ".jsx", ".json"}
	}
	if extension := path.Ext(target); loaders[extension] != api.LoaderNone {
		stem := strings.TrimSuffix(target, extension)
		compiledFrom := map[string][]string{
			".js": {stem + ".ts", stem + ".tsx"}, ".jsx": {stem + ".tsx"}, ".mjs": {stem + ".mts"}, ".cjs": {stem + ".cts"},
		}[extension]
		if typed {
			return append(compiledFrom, target)
		}
		return append([]string{target}, compiledFrom...)
	}
	var files, indexes []string
	for _, extension := range extensions {
		files, indexes = append(files, target+extension), append(indexes, path.Join(target, "index"+extension))
	}
	if last := path.Base(specifier); last == "." || last == ".." || strings.HasSuffix(specifier, "/") {
		return indexes
	}
	return append(files, indexes...)
}

func (l *linker) load(request api.OnLoadArgs) (api.OnLoadResult, error) {
	if request.Namespace == outsideSpace {
		return api.OnLoadResult{Contents: new("module.exports = 0")}, nil
	}
	text := string(l.sources[request.Path].GetText())
	if root, _, _ := strings.Cut(l.function, "."); request.Path == l.entry && !reserved[root] {
		text += fmt.Sprintf("\n;%s = %s", localMarker, root)
	}
	return api.OnLoadResult{Contents: &text, Loader: loaders[path.Ext(request.Path)]}, nil
}

// reserved words can name an export, but no variable.
var reserved = setOf(`await break case catch class const continue debugger default delete do else enum export extends false
	finally for function if import in instanceof new null return super switch this throw true try typeof var void while with yield`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
