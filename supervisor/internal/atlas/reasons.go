package atlas

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

const maxReadNames = 3

// explain says what a file defines, and who needs it.
func (r *route) explain(file *snapshot.File) {
	var parts []Phrase
	var names, cited []string
	for _, declaration := range r.chiefDeclarations(file) {
		names = append(names, declaration.Name)
		if cited == nil {
			cited = append(cited, r.cite(r.Snapshot.DeclarationEvidence(file, declaration)))
		}
	}
	if method := extendsType(file); method != nil {
		parts, cited = append(parts, quote("methods of %s", method.Container)), []string{r.cite(r.Snapshot.DeclarationEvidence(file, method))}
	} else if names != nil {
		parts = append(parts, words("defines ").then(quotedList(names)))
	} else if needs := len(r.needs[file.Index]); needs > 0 {
		parts = append(parts, words("gathers "+Count(needs, "file")))
	}
	users := r.users(file)
	switch by, found := r.readUser(file); {
	case found && users > 1:
		parts = append(parts, quote("used by %s and ", r.shortName(by)).then(words(Count(users-1, "other file"))))
		cited = append(cited, r.citeNeed(by))
	case found:
		parts, cited = append(parts, quote("used by %s", r.shortName(by))), append(cited, r.citeNeed(by))
	case users > 0:
		parts = append(parts, words("used by "+Count(users, "file")))
	case names != nil && len(r.needs[file.Index]) > 0:
		parts = append(parts, words("draws on "+Count(len(r.needs[file.Index]), "file")))
	case parts == nil:
		parts = append(parts, words("source that stands alone"))
	}
	if cited == nil {
		cited = append(cited, r.cite(r.Snapshot.FileEvidence(file)))
	}
	r.recommend(file.Path, snapshot.SyntaxConfirmed, joined(parts, "; "), cited...)
}

// extendsType returns the first method of a type that is declared elsewhere, if such methods are most of the file.
func extendsType(file *snapshot.File) *snapshot.Declaration {
	sizes := map[string]int{}
	for _, d := range file.Declarations {
		if d.Kind == "method" && d.Container != "" {
			sizes[d.Container] += int(d.End - d.Start)
		}
	}
	for _, d := range file.Declarations {
		if d.Kind != "method" {
			delete(sizes, d.Name)
		}
	}
	if i := slices.IndexFunc(file.Declarations, func(d snapshot.Declaration) bool { return sizes[d.Container] > len(file.Text)/2 }); i >= 0 {
		return &file.Declarations[i]
	}
	return nil
}

// readUser finds the file on the route that depends on a file most strongly, and of equals the earliest.
func (r *route) readUser(file *snapshot.File) (best need, found bool) {
	for _, from := range r.chosen {
		for _, n := range r.needs[from.Index] {
			if n.file == file && (!found || r.strength(n) > r.strength(best)) {
				best, found = n, true
			}
		}
	}
	return best, found
}

// shortName is the base name of the file that has a need, with its folder where that alone says too little.
func (r *route) shortName(n need) string {
	from := r.Snapshot.Files[n.arc.From]
	name := path.Base(from.Path)
	stem, _, _ := strings.Cut(name, ".")
	if from.Dir() != "." && (slices.Contains([]string{"index", "mod", "lib", "__init__", "__main__"}, stem) ||
		slices.ContainsFunc(r.chosen, func(other *snapshot.File) bool { return other != from && path.Base(other.Path) == name })) {
		if outer, inSource := strings.CutSuffix(from.Dir(), "/src"); inSource {
			return path.Join(path.Base(outer), "src", name)
		}
		return path.Join(path.Base(from.Dir()), name)
	}
	return name
}

// chiefDeclarations are the top-level ones that are both large and much used.
func (d *drawing) chiefDeclarations(file *snapshot.File) []*snapshot.Declaration {
	users := make([]float64, len(file.Declarations))
	for _, arc := range d.Snapshot.Graph().Dependants[file.Index] {
		for _, target := range d.Snapshot.Files[arc.From].Targets {
			if target.Path == file.Path && int(target.Declaration) < len(users) {
				users[target.Declaration] += d.Snapshot.Files[arc.From].Role.Weight()
			}
		}
	}
	size, named := map[string]float64{}, map[string]bool{}
	var top []int
	for i, declaration := range file.Declarations {
		// A type is as large as its methods, wherever they stand.
		size[cmp.Or(declaration.Container, declaration.Name)] += float64(declaration.End - declaration.Start)
		if declaration.Container == "" && declaration.Kind != "module" && !named[declaration.Name] {
			top, named[declaration.Name] = append(top, i), true
		}
	}
	standing := func(i int) float64 {
		declaration := &file.Declarations[i]
		value := (0.2 + users[i]) * size[declaration.Name]
		if isType(declaration) {
			value /= 3
		}
		if !declaration.Exported {
			value /= 3
		}
		return value
	}
	slices.SortStableFunc(top, func(a, b int) int { return cmp.Compare(standing(b), standing(a)) })
	var chief []*snapshot.Declaration
	for _, i := range head(top, maxReadNames) {
		if standing(i) >= standing(top[0])/15 {
			chief = append(chief, &file.Declarations[i])
		}
	}
	return chief
}
