package query

import (
	"path"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// A symbolName is a name as people write it: name, Type.method, Type::method, (*Type).method or package.Name.
type symbolName struct{ whole, qualifier, member string }

var nameTidier = strings.NewReplacer("::", ".", ".#", ".#", "#", ".", "(*", "", "(", "", ")", "")

func parseName(written string) symbolName {
	name := symbolName{whole: written, member: strings.TrimSuffix(written, "()")}
	tidy := nameTidier.Replace(written)
	if dot := strings.LastIndexByte(tidy, '.'); dot > 0 && dot < len(tidy)-1 {
		name.qualifier, name.member = tidy[:dot], tidy[dot+1:]
	}
	return name
}

func (n symbolName) matches(file *snapshot.File, d *snapshot.Declaration) bool {
	if d.Name != n.member {
		return d.Name == n.whole
	}
	if n.qualifier == "" {
		return true
	}
	// Whatever stands before the last qualifier is a module's path, which each language spells its own way.
	qualifier := lastPart(n.qualifier)
	if d.Container != "" {
		return lastPart(d.Container) == qualifier
	}
	return qualifier == lastPart(file.PackageName) || qualifier == stemOf(file.Path) || qualifier == path.Base(file.Dir())
}

func lastPart(qualified string) string { return qualified[strings.LastIndexAny(qualified, ".:")+1:] }

// stemOf is a file's name up to its first dot.
func stemOf(filePath string) string {
	stem, _, _ := strings.Cut(path.Base(filePath), ".")
	return stem
}
