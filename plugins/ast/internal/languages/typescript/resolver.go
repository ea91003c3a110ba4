package typescript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

// A resolver follows the TypeScript compiler's "bundler" resolution. Only where that finds nothing
// does it go on to what a bundler or an installed workspace would find.
type resolver struct {
	workspace *language.Workspace
	packages  map[string]*npmPackage // by folder
	byName    map[string][]*npmPackage
	members   map[string]map[string][]*npmPackage // by workspace root and name
	configs   map[string]*config                  // the one that governs a folder
	projects  map[string][]*config                // all those in a folder
	// unlisted holds the patterns of workspace members whose folder the analysis left out.
	unlisted []string
}

func newResolver(workspace *language.Workspace) language.Resolver {
	r := &resolver{
		workspace: workspace, packages: map[string]*npmPackage{}, byName: map[string][]*npmPackage{},
		members: map[string]map[string][]*npmPackage{}, configs: map[string]*config{}, projects: map[string][]*config{},
	}
	r.loadPackages()
	r.loadConfigs()
	return r
}

func nearest[T any](byFolder map[string]*T, folder string) *T {
	for folder := range language.Upwards(folder) {
		if found := byFolder[folder]; found != nil {
			return found
		}
	}
	return nil
}

func (r *resolver) packageOf(folder string) *npmPackage { return nearest(r.packages, folder) }

func isRelative(specifier string) bool {
	return specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
}

// Companion implements language.Companions: a declaration file describes the script beside it.
func (r *resolver) Companion(file string) string {
	for _, pair := range [][2]string{{".d.ts", ".js"}, {".d.ts", ".jsx"}, {".d.mts", ".mjs"}, {".d.cts", ".cjs"}} {
		if stem, found := strings.CutSuffix(file, pair[0]); found && r.workspace.HasFile(stem+pair[1]) {
			return stem + pair[1]
		}
	}
	return ""
}

// Resolve implements language.Resolver.
func (r *resolver) Resolve(from string, imported facts.Import) language.Resolution {
	folder, specifier := language.Dir(from), strings.ReplaceAll(imported.Specifier, `\`, "/")
	s := &search{resolver: r, config: cmp.Or(nearest(r.configs, folder), noConfig), folder: folder, form: imported.Form}
	if imported.Form == referencePath {
		target := path.Join(folder, specifier)
		if file := s.withExtensions(target, "", ".ts", ".tsx", ".d.ts"); file != "" {
			return language.Reference(file)
		}
		return language.NotFound([]string{target})
	}
	resolution := s.resolve(specifier)
	if isSettled(resolution) || len(s.config.references) == 0 {
		return resolution
	}
	// A solution file leaves the options to the projects that it refers to.
	var found []string
	for _, project := range s.config.owners(from) {
		found = append(found, (&search{resolver: r, config: project, folder: folder, form: imported.Form}).resolve(specifier).Module.File)
	}
	if s.rivals = nil; s.only(slices.Clone(found)) != "" || len(s.rivals) > 0 {
		return s.outcome(s.only(found))
	}
	return resolution
}

func isSettled(r language.Resolution) bool {
	return r.Kind == astv1.LinkKind_LINK_KIND_FILE || r.Kind == astv1.LinkKind_LINK_KIND_STANDARD
}

func (s *search) outcome(file string) language.Resolution {
	switch {
	case file != "":
		return language.File(file)
	case len(s.rivals) > 0:
		return language.Ambiguous(s.rivals)
	}
	return language.NotFound(s.tried)
}

func (s *search) resolve(specifier string) language.Resolution {
	candidates, aliased := s.candidates(specifier)
	for _, candidate := range candidates {
		if candidate.exact {
			return language.File(candidate.path)
		}
		if file := s.asCompiler(candidate.path); file != "" {
			return language.File(file)
		}
	}
	var byName language.Resolution
	if !isRelative(specifier) && !strings.HasPrefix(specifier, "/") {
		if byName = s.byPackage(specifier); isSettled(byName) {
			return byName
		}
	}
	name, _ := splitPackage(specifier)
	dependant, _ := s.dependency(s.folder, name)
	for _, candidate := range candidates {
		// Under a bare baseUrl, `import "config"` is more likely a package than config.json.
		if aliased || byName.Kind != astv1.LinkKind_LINK_KIND_EXTERNAL || dependant == nil && name != specifier {
			if file := s.asBundler(candidate.path); file != "" {
				return language.File(file)
			}
		}
	}
	if bare := withoutQuery(specifier); bare != specifier {
		return s.resolve(bare)
	}
	if byName.Kind == astv1.LinkKind_LINK_KIND_UNSPECIFIED || aliased && dependant == nil {
		return s.outcome("")
	}
	return byName
}

// withoutQuery drops a bundler's instructions: "raw-loader!./a.txt", "./a.svg?url", "./a.svg#icon".
func withoutQuery(specifier string) string {
	specifier = specifier[strings.LastIndexByte(specifier, '!')+1:]
	if query := strings.IndexByte(specifier, '?'); query > 0 {
		return specifier[:query]
	}
	if fragment := strings.LastIndexByte(specifier, '#'); fragment > 0 && !strings.ContainsAny(specifier[fragment:], "/") {
		return specifier[:strings.IndexByte(specifier[1:], '#')+1]
	}
	return specifier
}

type candidate struct {
	path string
	// exact is set if `paths` spells out a file that exists.
	exact bool
}

// maxSubstitutions bounds the places that one key of `paths` has every import try.
const maxSubstitutions = 256

// candidates lists the places that the configuration gives a specifier, and reports whether a key
// of `paths` other than "*" gave them.
func (s *search) candidates(specifier string) (all []candidate, aliased bool) {
	c := s.config
	slash := ""
	if base := specifier[strings.LastIndexByte(specifier, '/')+1:]; base == "" || base == "." || base == ".." {
		slash = "/"
	}
	if isRelative(specifier) {
		for _, place := range c.inRootDirs(path.Join(s.folder, specifier)) {
			all = append(all, candidate{path: place + slash})
		}
		return all, false
	}
	substitutions, star := c.paths.match(specifier)
	for _, substitution := range substitutions.firstTexts(maxSubstitutions) {
		next := candidate{path: c.join(c.pathsBase, strings.Replace(substitution, "*", star, 1))}
		if _, known := splitExtension(substitution); known != nil && s.workspace.HasFile(next.path) {
			next.exact = true
		} else if strings.HasSuffix(substitution, "/") || strings.HasSuffix(substitution, "*") && slash != "" {
			next.path += "/"
		}
		all = append(all, next)
	}
	if strings.HasPrefix(specifier, "/") { // from the root that a development server serves
		if p := s.packageOf(s.folder); p != nil {
			all = append(all, candidate{path: path.Join(p.folder, specifier)})
		} else {
			all = append(all, candidate{path: path.Join(".", specifier)})
		}
	} else if !substitutions.exists() && c.baseURL != "" {
		all = append(all, candidate{path: path.Join(c.baseURL, specifier) + slash})
	}
	return all, substitutions.exists() && star != specifier
}

// inRootDirs returns a place, and its counterparts in the folders that `rootDirs` merges.
func (c *config) inRootDirs(place string) []string {
	places, own, rest := []string{place}, "", ""
	for _, root := range c.rootDirs {
		if below, inside := language.Below(root, place); inside && len(root) > len(own) {
			own, rest = root, below
		}
	}
	for _, root := range c.rootDirs {
		if own != "" && root != own {
			places = append(places, path.Join(root, rest))
		}
	}
	return places
}
