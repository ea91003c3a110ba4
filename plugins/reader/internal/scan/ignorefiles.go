package scan

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"repoatlas/plugins/reader/internal/ignore"
	"repoatlas/plugins/reader/internal/source"
)

const (
	ignoreFileName = ".gitignore"

	maxIgnoreFileBytes = 1 << 20
	maxIgnoreLines     = 200_000
	// maxIgnoreSteps is a few seconds of matching, and far beyond what honest rules need.
	maxIgnoreSteps = 1_000_000_000
)

// An IgnoreFile is the text of one, or the cause for which it could not be read.
type IgnoreFile struct {
	// Name is shown to the user.
	Name string
	// Dir is the folder, in the repository, to which it applies: "" or ending in a slash.
	Dir   string
	Text  []byte
	Cause source.Cause
}

// outerRules returns the rules that reach the root from outside. If they ignore the workspace
// itself they are set aside, since the user has asked for this very folder.
func (s *scanner) outerRules(ctx context.Context) (*ignore.Rules, error) {
	if !s.request.GetPolicy().GetRespectGitIgnore() {
		return nil, nil
	}
	files, err := s.OuterIgnoreFiles(ctx, maxIgnoreFileBytes)
	if err != nil {
		return nil, err
	}
	var rules *ignore.Rules
	for dir := ""; ; {
		for _, file := range files {
			if file.Dir == dir {
				s.budget.bytesRead += int64(len(file.Text))
				rules = s.extend(rules, file, s.budget.charge(int64(len(file.Text))))
			}
		}
		if dir == s.Prefix {
			return rules, nil
		}
		dir = s.Prefix[:len(dir)+strings.IndexByte(s.Prefix[len(dir):], '/')+1]
		if s.matcher.Ignored(rules, strings.TrimSuffix(dir, "/"), true) {
			return nil, nil
		}
	}
}

func (s *scanner) extend(rules *ignore.Rules, file IgnoreFile, paidFor bool) *ignore.Rules {
	lines := bytes.Count(file.Text, []byte{'\n'}) + 1
	if file.Cause != "" || !paidFor || s.ignoreLines+lines > maxIgnoreLines {
		s.omissions.add(ignoreFileUnread, file.Name)
		return rules
	}
	s.ignoreLines += lines
	rules, malformed := rules.With(file.Dir, file.Text)
	for range malformed {
		s.omissions.add(ignoreRuleMalformed, file.Name)
	}
	return rules
}

// readIgnoreFiles adds each folder's own rules to those that it inherited.
func (s *scanner) readIgnoreFiles(ctx context.Context, wave []*folder) error {
	if !s.request.GetPolicy().GetRespectGitIgnore() {
		return nil
	}
	var owners []*folder
	var candidates []candidate
	for _, dir := range wave {
		at, found := slices.BinarySearchFunc(dir.entries, ignoreFileName, func(e source.Entry, name string) int {
			return strings.Compare(e.Name, name)
		})
		if found && dir.entries[at].Kind != source.Folder {
			owners, candidates = append(owners, dir), append(candidates, candidate{dir.path + ignoreFileName, dir.entries[at]})
		}
	}
	files := s.describe(candidates)
	texts, err := s.readWhole(ctx, files)
	if err != nil {
		return err
	}
	for i, dir := range owners {
		file := IgnoreFile{Name: files[i].Path, Dir: s.Prefix + dir.path, Text: texts[i], Cause: files[i].Cause}
		dir.rules = s.extend(dir.rules, file, true)
		if file.Cause == source.ProviderFailed { // what the rules would have hidden is not known
			s.omissions.add(source.ProviderFailed, dir.path)
			dir.entries = nil
		}
	}
	return nil
}

// readWhole returns the bytes of those files that can be read within the budget.
func (s *scanner) readWhole(ctx context.Context, files []*source.File) ([][]byte, error) {
	if err := s.stat(ctx, files); err != nil {
		return nil, err
	}
	for _, file := range withoutCause(files) {
		s.admit(file, maxIgnoreFileBytes)
	}
	admitted, texts := withoutCause(files), make([][]byte, len(files))
	return texts, s.read(ctx, admitted, maxIgnoreFileBytes, nil, func(i int, data []byte) {
		texts[slices.Index(files, admitted[i])] = data
	})
}

// InfoExclude reads .git/info/exclude through from, where nothing else can tell where it is.
func InfoExclude(ctx context.Context, from source.Source, maxBytes int64) ([]IgnoreFile, error) {
	return readInGit(ctx, from, ".git/info/exclude", maxBytes)
}

// readInGit returns nothing if the file is not there.
func readInGit(ctx context.Context, from source.Source, name string, maxBytes int64) ([]IgnoreFile, error) {
	found := IgnoreFile{Name: name}
	file := &source.File{Path: name}
	for dir := ""; dir != name+"/"; {
		next, _, isFolder := strings.Cut(name[len(dir):], "/")
		isNext := func(e source.Entry) bool {
			return e.Name == next && (isFolder && e.Kind == source.Folder || !isFolder && e.Kind == source.Regular)
		}
		listings, err := from.List(ctx, []string{dir}, isNext)
		if err != nil {
			return nil, err
		}
		if found.Cause = listings[0].Cause; found.Cause != "" {
			return []IgnoreFile{found}, nil
		}
		at := slices.IndexFunc(listings[0].Entries, isNext)
		if at < 0 {
			return nil, nil
		}
		dir += next + "/"
		if listed := listings[0].Entries[at].Metadata; listed != nil { // the disk needs none to read
			file.Metadata = *listed
		}
	}
	err := from.Read(ctx, []*source.File{file}, maxBytes, nil, func(_ int, data []byte) { found.Text = data })
	found.Cause = file.Cause
	return []IgnoreFile{found}, err
}
