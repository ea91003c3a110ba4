package link

import "repoatlas/plugins/ast/internal/facts"

// declaredNames counts the declarations of each name, so that an edit need only recount one file.
type declaredNames map[string]declarationCount

type declarationCount struct{ members, others int32 }

func newDeclaredNames(sources []*file) declaredNames {
	all := 0
	for _, f := range sources {
		all += f.Facts.Reported
	}
	names := make(declaredNames, all/2) // many declarations share a name
	for _, f := range sources {
		names.count(f.Facts, 1)
	}
	return names
}

// count adds a file's declarations, or with -1 takes them away.
func (n declaredNames) count(file *facts.File, by int32) {
	for i := range file.Reported {
		d := &file.Declarations[i]
		count := n[d.Name]
		if d.Container != "" {
			count.members += by
		} else if !d.Local {
			count.others += by
		}
		if count == (declarationCount{}) {
			delete(n, d.Name)
		} else {
			n[d.Name] = count
		}
	}
}
