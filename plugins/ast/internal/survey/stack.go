package survey

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
)

const (
	language       = surveyv1.TechnologyKind_TECHNOLOGY_KIND_LANGUAGE
	framework      = surveyv1.TechnologyKind_TECHNOLOGY_KIND_FRAMEWORK
	packageManager = surveyv1.TechnologyKind_TECHNOLOGY_KIND_PACKAGE_MANAGER
	buildTool      = surveyv1.TechnologyKind_TECHNOLOGY_KIND_BUILD
	testTool       = surveyv1.TechnologyKind_TECHNOLOGY_KIND_TEST
)

func (u *unit) using(name string) *surveyv1.Technology {
	if i := slices.IndexFunc(u.stack, func(used *surveyv1.Technology) bool { return used.Name == name }); i >= 0 {
		return u.stack[i]
	}
	return nil
}

func (u *unit) uses(name string, kind surveyv1.TechnologyKind, place *surveyv1.Place) {
	if u.using(name) == nil {
		u.stack = append(u.stack, &surveyv1.Technology{Name: name, Kind: kind, Place: place})
	}
}

// depends reports whether a dependency is a known one. A framework that is needed for development
// only is what the package is tested against, and not what it is built on.
func (u *unit) depends(dependency string, development bool, place *surveyv1.Place) bool {
	known, ok := technologies[[2]string{strings.Replace(u.Ecosystem, "gradle", "maven", 1), dependency}]
	if ok && (!development || known.kind != framework || known.compiledAway && u.Private) {
		u.uses(known.name, known.kind, place)
	}
	return ok
}

func mergeStacks(units []*unit) []*surveyv1.Technology {
	var merged []*surveyv1.Technology
	users := map[string]int{}
	for _, u := range units {
		for _, used := range u.stack {
			if users[used.Name]++; users[used.Name] == 1 {
				merged = append(merged, used)
			}
		}
	}
	slices.SortStableFunc(merged, func(a, b *surveyv1.Technology) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(users[b.Name], users[a.Name]))
	})
	return merged
}

var languageOf = func() map[string]string {
	byExtension := map[string]string{}
	for name, extensions := range map[string]string{
		"TypeScript": "ts tsx mts cts", "JavaScript": "js jsx mjs cjs", "Go": "go", "Python": "py", "Rust": "rs", "Java": "java",
		"Kotlin": "kt", "Scala": "scala", "C": "c", "C++": "cc cpp cxx", "C#": "cs", "Swift": "swift", "Ruby": "rb", "PHP": "php",
		"Vue": "vue", "Svelte": "svelte", "Dart": "dart", "Elixir": "ex", "Erlang": "erl", "Haskell": "hs", "Lua": "lua",
		"Zig": "zig", "Clojure": "clj", "OCaml": "ml", "Julia": "jl", "Perl": "pm", "Solidity": "sol", "Terraform": "tf", "Shell": "sh",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			byExtension["."+extension] = name
		}
	}
	return byExtension
}()

// languages names those that hold a twentieth of the product's source files, or the most of them.
func (s *survey) languages() {
	counts, samples, total := map[string]int{}, map[string]string{}, 0
	var names []string
	for _, file := range s.paths {
		name := languageOf[path.Ext(file)]
		if name == "" || isToolSetting(file) || !s.inProduct(file) {
			continue
		}
		if total++; counts[name] == 0 {
			names, samples[name] = append(names, name), file
		}
		counts[name]++
	}
	// Shell scripts serve the rest, unless they are the most of it.
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	for i, name := range names {
		if i == 0 || counts[name]*20 >= total && name != "Shell" {
			s.root.uses(name, language, at(samples[name], 0))
		}
	}
}

func isToolSetting(file string) bool {
	name := path.Base(file)
	return name[0] == '.' || file[0] == '.' || strings.Contains(name, ".config.")
}
