package query

import (
	"slices"

	"repoatlas/supervisor/internal/snapshot"
)

// gatherUses gives each symbol its uses, and returns the calls that could mean any of them.
func gatherUses(s *snapshot.Snapshot, name symbolName, symbols []*symbol, subjects families) (inferred []place) {
	anyOfThem := &symbol{}
	wanted := map[snapshot.Target]*symbol{}
	users := make([]bool, len(s.Files))
	for _, y := range symbols {
		wanted[snapshot.Target{Path: y.file.Path, Declaration: uint32(y.index)}] = y
		users[y.file.Index] = true
		for _, arc := range s.Graph().Dependants[y.file.Index] {
			users[arc.From] = true
		}
	}
	for _, file := range s.Files {
		var meant []*symbol // by target
		for i := range file.Targets {
			var y *symbol
			switch target := &file.Targets[i]; {
			case target.UnboundName == "" && users[file.Index]:
				y = wanted[*target]
			case target.UnboundName == name.member && subjects.include(file):
				y = anyOfThem
			}
			if y != nil && meant == nil {
				meant = make([]*symbol, len(file.Targets))
			}
			if y != nil {
				meant[i] = y
			}
		}
		for i := 0; meant != nil && i < len(file.Uses); i++ {
			if y := meant[file.Uses[i].Target]; y != nil {
				y.uses = append(y.uses, place{file, file.Uses[i]})
			}
		}
	}
	return anyOfThem.uses
}

// sortPlaces puts source before tests, and imports after everything.
func sortPlaces(places []place) {
	key := func(p place) (key int) {
		if p.use.Kind == snapshot.UseImport {
			key = 2
		}
		if p.file.Role != snapshot.RoleSource {
			key++
		}
		return key
	}
	slices.SortStableFunc(places, func(a, b place) int { return key(a) - key(b) })
}

func (r *NameResult) listReferences(symbols []*symbol, inferred []place, limit int) {
	r.InferredCount = len(inferred)
	for i, y := range append(slices.Clip(symbols), &symbol{uses: inferred}) {
		skip := max(r.offset-r.TotalReferences, 0)
		r.TotalReferences += len(y.uses)
		if skip >= len(y.uses) || len(r.References) == limit {
			continue
		}
		sortPlaces(y.uses)
		page := pageOf(y.uses, skip, limit-len(r.References))
		for j, at := range page {
			reference := at.reference(at.use.Kind != snapshot.UseImport && (j < excerptsByFile || page[j-excerptsByFile].file != at.file))
			if y.file == nil {
				reference.Status = snapshot.Inferred
			} else if len(symbols) > 1 {
				reference.Definition = &i
			}
			r.References = append(r.References, reference)
		}
	}
	r.page(r.offset, limit, r.TotalReferences)
}

func (p place) reference(quoted bool) Reference {
	reference := Reference{
		SourcePath: shown(p.file.Path), Line: int(p.use.Line), Kind: p.use.Kind.String(),
		Status: snapshot.SyntaxConfirmed, EvidenceID: p.file.UseID(p.use),
	}
	if quoted {
		line := p.file.Line(reference.Line)
		at := offsetOfColumn(line, int(p.use.Column))
		reference.Excerpt, reference.Within = excerpt(line, at, referenceBytes), enclosing(p.file, p.file.LineStart(reference.Line)+at)
	}
	return reference
}
