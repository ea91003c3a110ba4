package atlas

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxAreas = 10
	// dominantShare of the product's weight makes a folder worth opening up.
	dominantShare = 0.4
)

// An Area is a package or folder of the product.
type Area struct {
	Folder string
	// Shallow means only the files directly in the folder.
	Shallow bool
	Files   int
	// Uses has the strongest first.
	Uses []Use

	members []*snapshot.File
	weight  float64
}

// A Use counts the imports that lead to another of the atlas's areas.
type Use struct{ Area, Imports int }

// Label is "src/" for a whole folder, and "src/*" for its own files.
func (a Area) Label() string {
	if a.Shallow {
		return a.Folder + "/*"
	}
	return a.Folder + "/"
}

func (d *drawing) structure() {
	d.describePackages()
	areas := d.divide()
	d.Areas = head(areas, maxAreas)

	group := slices.Repeat([]int{-1}, len(d.Snapshot.Files))
	for i, area := range d.Areas {
		for _, file := range area.members {
			group[file.Index] = i
		}
	}
	strongest := map[int]snapshot.Edge{}
	for _, t := range d.ties(group) {
		if d.Areas[t.from].Uses == nil {
			strongest[t.from] = t.first
		}
		d.Areas[t.from].Uses = append(d.Areas[t.from].Uses, Use{t.to, t.imports})
	}
	for i, area := range d.Areas {
		d.Project.CoreDirectories = append(d.Project.CoreDirectories, area.Folder)
		d.describeArea(area, strongest[i])
	}
	if rest := areas[len(d.Areas):]; len(rest) > 0 {
		files := 0
		for _, area := range rest {
			files += area.Files
		}
		d.conclude(Structure, snapshot.Confirmed, words(Count(len(rest), "smaller folder")+" with "+Count(files, "source file")+", such as ").
			then(quote("%s", rest[0].Label())), d.cite(d.Snapshot.FileEvidence(rest[0].members[0])))
	}
}

func (d *drawing) describeArea(area Area, strongest snapshot.Edge) {
	const summaryBytes = 60
	text := quote("%s", area.Label()).then(words(", " + Count(area.Files, "file")))
	if p := d.packageAt(area.Folder); p != nil && p.Summary != "" && area.Folder != "." {
		summary, _, _ := strings.Cut(p.Summary, ". ")
		text = text.then(words(": " + clipWords(strings.TrimSuffix(summary, "."), summaryBytes)))
	}
	if area.Uses == nil {
		d.conclude(Structure, snapshot.Confirmed, text, d.cite(d.Snapshot.FileEvidence(area.members[0]))).Path = area.Folder
		return
	}
	var used []string
	for _, use := range head(area.Uses, 3) {
		used = append(used, d.shortLabel(use.Area))
	}
	d.conclude(Structure, snapshot.SyntaxConfirmed, text.then(words("; uses "), quotedList(used)), d.citeEdge(strongest)).Path = area.Folder
}

// shortLabel is an area's last folder alone, unless another area ends alike.
func (d *drawing) shortLabel(i int) string {
	area := d.Areas[i]
	area.Folder = path.Base(area.Folder)
	for j, other := range d.Areas {
		if j != i && path.Base(other.Folder) == area.Folder {
			return d.Areas[i].Label()
		}
	}
	return area.Label()
}

func clipWords(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > 0 {
		return strings.TrimRight(text[:space], ",:;") + "…"
	}
	return snapshot.Clip(text, limit)
}

// divide cuts the product into folders, opening up those that dominate it or merely hold a few packages.
func (d *drawing) divide() []Area {
	whole := Area{Folder: "."}
	for i, file := range d.Snapshot.Files {
		if d.product[i] {
			whole.add(file, d.weight[i])
		}
	}
	var done []Area
	for open := []Area{whole}; len(open) > 0 && whole.Files > 0; open = open[1:] {
		area := open[0]
		parts := d.split(area)
		const fewFiles = 12
		dominant := area.weight > dominantShare*d.totalWeight && (area.Files > fewFiles || area.Files == whole.Files)
		isPackage := d.packageAt(area.Folder) != nil
		switch {
		case area.Shallow || len(parts) == 1 && parts[0].Shallow:
			done = append(done, area)
		case dominant || !isPackage && (len(parts) == 1 || len(d.Packages) <= 2*maxAreas && d.holdsPackages(parts)):
			open = append(open, parts...)
		default:
			done = append(done, area)
		}
	}
	slices.SortStableFunc(done, func(a, b Area) int { return cmp.Compare(b.weight, a.weight) })
	return done
}

func (d *drawing) holdsPackages(parts []Area) bool {
	return slices.ContainsFunc(parts, func(part Area) bool { return !part.Shallow && d.packageAt(part.Folder) != nil })
}

func (a *Area) add(file *snapshot.File, weight float64) {
	a.members, a.Files, a.weight = append(a.members, file), a.Files+1, a.weight+weight
}

// split gives an area for each subfolder, and a shallow one for the folder's own files.
func (d *drawing) split(area Area) []Area {
	var parts []Area
	index := map[string]int{}
	for _, file := range area.members {
		name, _, nested := strings.Cut(strings.TrimPrefix(file.Path, area.Folder+"/"), "/")
		if !nested {
			name = ""
		}
		i, known := index[name]
		if !known {
			i, index[name] = len(parts), len(parts)
			parts = append(parts, Area{Folder: path.Join(area.Folder, name), Shallow: !nested})
		}
		parts[i].add(file, d.weight[file.Index])
	}
	return parts
}
