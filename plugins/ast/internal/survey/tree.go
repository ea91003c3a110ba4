package survey

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/plugins/ast/internal/survey/document"
)

// A tree is the repository as the request shows it. It notes each text that was asked for in vain.
type tree struct {
	paths, aside []string // sorted
	asideFolders map[string]bool
	texts        map[string][]byte
	wanted       map[string]bool
	hits         map[search][][]int
	problems     []*surveyv1.Statement
}

func newTree(request *surveyv1.SurveyRequest) *tree {
	t := &tree{
		paths: slices.Sorted(slices.Values(request.Paths)), aside: slices.Sorted(slices.Values(request.AsidePaths)),
		asideFolders: map[string]bool{}, texts: map[string][]byte{}, wanted: map[string]bool{}, hits: map[search][][]int{},
	}
	for _, handed := range request.Documents {
		t.texts[handed.Path] = handed.Text
	}
	return t
}

// has reports whether a file of the product is listed.
func (t *tree) has(file string) bool {
	_, found := slices.BinarySearch(t.paths, file)
	return found
}

// first returns the first of names that is in folder, or "".
func (t *tree) first(folder string, names ...string) string {
	for _, name := range names {
		if file := path.Join(folder, name); t.has(file) {
			return file
		}
	}
	return ""
}

// nearest looks for names in folder, and then in each folder above it.
func (t *tree) nearest(folder string, names ...string) string {
	for ; ; folder = path.Dir(folder) {
		if file := t.first(folder, names...); file != "" || folder == path.Dir(folder) {
			return file
		}
	}
}

func below(sorted []string, folder string) []string {
	if folder == "." {
		return sorted
	}
	start, _ := slices.BinarySearch(sorted, folder+"/")
	end, _ := slices.BinarySearch(sorted, folder+"0") // '0' follows '/'
	return sorted[start:end]
}

// matching returns the product's files that fit a pattern relative to folder.
func (t *tree) matching(folder, pattern string) []string {
	var found []string
	for _, file := range below(t.paths, folder) {
		if fits, _ := path.Match(pattern, relative(folder, file)); fits {
			found = append(found, file)
		}
	}
	return found
}

func relative(folder, file string) string {
	if folder == "." {
		return file
	}
	return strings.TrimPrefix(file, folder+"/")
}

// text is empty for a file that is not listed, or not handed over yet.
func (t *tree) text(file string) []byte {
	text, handed := t.texts[file]
	if !handed && t.has(file) {
		t.wanted[file] = true
	}
	return text
}

// parse returns nil for a file without text, and for a broken one, which it reports.
func (t *tree) parse(file string, format func([]byte) (*document.Node, error)) *document.Node {
	text := t.text(file)
	if len(text) == 0 {
		return nil
	}
	root, err := format(text)
	if err == nil {
		return root
	}
	line := 0
	if broken, ok := errors.AsType[*document.SyntaxError](err); ok {
		line = broken.Line
	}
	t.problem(file, line, err.Error())
	return nil
}

func (t *tree) problem(file string, line int, reason string) {
	t.problems = append(t.problems, statement(reason, at(file, line)))
}

// A search is remembered, since each entry of a package may lead to the same one.
type search struct {
	file    string
	pattern *regexp.Regexp
}

// A match is one hit of a pattern, placed at its first group.
type match struct {
	groups []string
	place  *surveyv1.Place
}

const maxMatches = 1000

// grep serves the manifests that are programs. The pattern must have a group that always takes part.
func (t *tree) grep(file string, pattern *regexp.Regexp) []match {
	text := t.text(file)
	hits, searched := t.hits[search{file, pattern}]
	if !searched {
		hits = pattern.FindAllSubmatchIndex(text, maxMatches)
		t.hits[search{file, pattern}] = hits
	}
	if hits == nil {
		return nil
	}
	lines := document.LinesOf(text)
	var found []match
	for _, hit := range hits {
		line := lines.At(hit[2])
		if before := strings.TrimSpace(string(text[lines[line-1]:min(hit[2], lines[line-1]+80)])); isComment(before) {
			continue
		}
		m := match{place: at(file, line)}
		for span := range slices.Chunk(hit[2:], 2) {
			m.groups = append(m.groups, string(text[max(span[0], 0):max(span[1], 0)]))
		}
		found = append(found, m)
	}
	return found
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "* ")
}

// in places a node of a file. A missing node stands for the file itself.
func in(file string, node *document.Node) *surveyv1.Place {
	if node == nil {
		return at(file, 0)
	}
	return at(file, node.Line)
}

// only returns a list's single file, and "" where there is a choice.
func only(files []string) string {
	if len(files) != 1 {
		return ""
	}
	return files[0]
}
