package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/snapshot"
)

// Bounds and defaults of a map.
const (
	DefaultMapTokens = 2000
	MaxMapTokens     = 1_000_000
)

const (
	// bytesByToken is low for English and about right for code, so that the estimate errs on the safe side.
	bytesByToken      = 3
	mapSignatureBytes = 100
	maxFocusBytes     = 60
	// tokensByFile is about the least that a file and one signature take.
	tokensByFile = 8
	// Each further signature of a file, and each further file of a folder, is worth this much less.
	signatureDecay = 0.4
	folderDecay    = 0.15
)

// A MapRequest asks for an overview. Its zero values mean the defaults.
type MapRequest struct {
	Tokens int      `json:"tokens,omitempty" jsonschema:"the budget (default 2000)"`
	Focus  []string `json:"focus,omitempty" jsonschema:"files, folders or declared names to lean towards"`
}

// A MapResult lists files with their main signatures, the most central first.
type MapResult struct {
	Common
	Map             string   `json:"text"`
	EstimatedTokens int      `json:"estimatedTokens"`
	FilesShown      int      `json:"filesShown"`
	FilesTotal      int      `json:"filesTotal"`
	UnknownFocus    []string `json:"unknownFocus"`

	items []mapItem
}

// Check refuses a request that no snapshot could answer.
func (r MapRequest) Check() error {
	if r.Tokens < 0 || r.Tokens > MaxMapTokens {
		return refusal.BadInput("invalid-arguments", "the number of tokens is out of range", fmt.Sprintf("give between 1 and %d", MaxMapTokens))
	}
	return nil
}

// A mapItem is one signature, or with no declaration a file that has none.
type mapItem struct {
	file        *snapshot.File
	declaration *snapshot.Declaration
	value       float64
}

func byValue(a, b mapItem) int {
	if order := cmp.Or(cmp.Compare(b.value, a.value), a.file.Index-b.file.Index); order != 0 || a.declaration == nil {
		return order
	}
	return cmp.Compare(a.declaration.Start, b.declaration.Start)
}

// Map fills a budget with what matters most.
func Map(s *snapshot.Snapshot, request MapRequest) (*MapResult, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	result := &MapResult{Common: commonOf(s), UnknownFocus: []string{}}
	focus, err := result.resolveFocus(s, request.Focus)
	if err != nil {
		return nil, err
	}
	tokens := cmp.Or(request.Tokens, DefaultMapTokens)
	files, scores := rankFiles(s, focus)
	result.FilesTotal = len(files)
	result.noteUnparsed(files)
	floor := 0.0 // the files above it would fill the budget by themselves
	if most := tokens/tokensByFile + 1; most < len(files) {
		files, floor = files[:most], scores[files[most].Index]
	}
	for _, file := range files {
		items := itemsOf(s.Graph(), file, scores[file.Index], focus)
		result.items = append(result.items, slices.DeleteFunc(items, func(item mapItem) bool { return item.value < floor })...)
	}
	slices.SortFunc(result.items, byValue)
	result.draw(tokens)
	return result, nil
}

// noteUnparsed speaks up where enough is not parsed for the map to mislead.
func (r *MapResult) noteUnparsed(files []*snapshot.File) {
	unparsed := 0
	for _, file := range files {
		if !file.Parsed {
			unparsed++
		}
	}
	if unparsed > len(files)/5 {
		r.limit("Not parsed, so ranked last and by size, without signatures: %d of %s.", unparsed, count(len(files), "file"))
	}
}

// A mapFocus is what a map leans towards.
type mapFocus struct {
	files []*snapshot.File
	// named are the files that were named themselves or through a declaration, whatever their role.
	named        map[*snapshot.File]bool
	declarations map[*snapshot.Declaration]bool
}

func (r *MapResult) resolveFocus(s *snapshot.Snapshot, given []string) (mapFocus, error) {
	focus := mapFocus{named: map[*snapshot.File]bool{}, declarations: map[*snapshot.Declaration]bool{}}
	for _, word := range given {
		path, err := snapshot.RelativePath(s.Workspace, word)
		if err != nil {
			return focus, err
		}
		files := slices.Clone(filesOf(s, path))
		if !strings.Contains(word, "/") && s.File(path) == nil {
			for _, y := range symbolsNamed(s.Files, parseName(word)) {
				files, focus.declarations[y.declaration()] = append(files, y.file), true
			}
		}
		if len(files) == 0 {
			r.UnknownFocus = append(r.UnknownFocus, clipMiddle(word, maxFocusBytes))
		}
		for _, file := range preferSource(files) {
			focus.files, focus.named[file] = append(focus.files, file), true
		}
	}
	if len(r.UnknownFocus) > 0 {
		r.limit("Neither a known path nor a declared name, so not used as focus: %s.", sampleOf(r.UnknownFocus, len(r.UnknownFocus)))
	}
	return focus, nil
}

// preferSource returns the code that is source, or failing that all code, or failing that everything.
func preferSource(files []*snapshot.File) []*snapshot.File {
	for _, wanted := range []func(*snapshot.File) bool{
		func(f *snapshot.File) bool { return f.Role == snapshot.RoleSource && f.IsCode() },
		(*snapshot.File).IsCode,
	} {
		if slices.ContainsFunc(files, wanted) {
			return slices.DeleteFunc(slices.Clone(files), func(f *snapshot.File) bool { return !wanted(f) })
		}
	}
	return slices.Clone(files)
}

// rankFiles returns the files that a map may show, the best first, and scores indexed like the snapshot's.
func rankFiles(s *snapshot.Snapshot, focus mapFocus) ([]*snapshot.File, []float64) {
	files, scores := preferSource(s.Files), slices.Clone(s.Centrality())
	if len(focus.files) > 0 {
		files = append(files, focus.files...)
		slices.SortFunc(files, func(a, b *snapshot.File) int { return a.Index - b.Index })
		files = slices.Compact(files)
		for i, near := range s.CentralityAround(focus.files) {
			scores[i] = math.Sqrt(near)*(1+scores[i]) + 0.02*scores[i]
		}
	}
	for _, file := range files {
		if !file.Parsed { // nothing is known of it but its size
			scores[file.Index] += 1e-3 * math.Log1p(float64(file.Size))
		}
		if focus.named[file] {
			scores[file.Index] *= 2
		} else if strings.Contains(file.Path, ".d.") || strings.HasSuffix(file.Path, ".pyi") { // it describes code that is elsewhere
			scores[file.Index] /= 3
		}
	}
	best := func(a, b *snapshot.File) int {
		return cmp.Or(cmp.Compare(scores[b.Index], scores[a.Index]), a.Index-b.Index)
	}
	slices.SortFunc(files, best)
	spread(files, scores, focus)
	slices.SortFunc(files, best)
	return files, scores
}

// spread holds back files whose part of the tree has better ones, except in the folder of the very best.
func spread(ranked []*snapshot.File, scores []float64, focus mapFocus) {
	better := map[string]float64{}
	for _, file := range ranked {
		folder := file.Dir()
		if focus.named[file] || folder == ranked[0].Dir() {
			continue
		}
		parent := folder[:max(strings.LastIndexByte(folder, '/'), 0)]
		scores[file.Index] /= 1 + folderDecay*max(better[folder], better[parent])
		if better[folder]++; parent != "" && parent != ranked[0].Dir() {
			better[parent] += 0.5
		}
	}
}

// itemsOf values a file's declarations by how many files use them, and by their size. A type also
// counts for its members, and so comes before them.
func itemsOf(graph *snapshot.Graph, file *snapshot.File, score float64, focus mapFocus) []mapItem {
	items := make([]mapItem, 0, len(file.Declarations))
	bestMember, stem := map[string]float64{}, stemOf(file.Path)
	for i := range file.Declarations {
		d := &file.Declarations[i]
		overload := i > 0 && d.Name == file.Declarations[i-1].Name && d.Container == file.Declarations[i-1].Container
		if (overload || d.Local) && !focus.declarations[d] {
			continue
		}
		value := (0.3 + math.Sqrt(graph.Users(file, i))) * math.Log(2+float64(d.End-d.Start)/100)
		if !d.Exported {
			value /= 3
		}
		if focus.declarations[d] {
			value = math.Inf(1)
		}
		items, bestMember[d.Container] = append(items, mapItem{file, d, value}), max(bestMember[d.Container], value)
	}
	for i := range items {
		name := items[i].declaration.Name
		if items[i].value += bestMember[name]; items[i].declaration.Container == "" && strings.EqualFold(name, stem) {
			items[i].value *= 2
		}
	}
	if len(items) == 0 {
		return []mapItem{{file: file, value: score}}
	}
	slices.SortFunc(items, byValue)
	for better := range items {
		items[better].value = score / (1 + signatureDecay*float64(better))
	}
	return items
}
