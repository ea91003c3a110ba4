package snapshot

// An IncrementalSummary compares an analysis with the one before it. The lists are samples.
type IncrementalSummary struct {
	// Mode is "full" or "incremental".
	Mode string `json:"mode"`
	// Reused files kept their text and syntax.
	Reused []string `json:"reused"`
	// Invalidated files had text that no longer holds: they changed, went, or can no longer be read.
	Invalidated []string `json:"invalidated"`
	// Reread files were known, and were opened again.
	Reread []string `json:"reread"`
	// New files have text for the first time.
	New []string `json:"new"`
	// Uncovered files are listed without text, or were known and are outside this analysis's scope.
	Uncovered []string `json:"uncovered"`

	ReusedCount      int `json:"reusedCount"`
	InvalidatedCount int `json:"invalidatedCount"`
	RereadCount      int `json:"rereadCount"`
	NewCount         int `json:"newCount"`
	UncoveredCount   int `json:"uncoveredCount"`
}

func incrementalSummary(previous, current *Snapshot) IncrementalSummary {
	s := IncrementalSummary{
		Mode: "incremental", Reused: []string{}, Invalidated: []string{}, Reread: []string{}, New: []string{}, Uncovered: []string{},
	}
	if previous == nil {
		s.Mode, previous = "full", &Snapshot{}
	}
	for _, file := range current.Files {
		before := previous.counterpart(file)
		known := before != nil && before.HasText()
		switch {
		case !file.HasText():
			sample(&s.Uncovered, &s.UncoveredCount, file)
		case !known:
			sample(&s.New, &s.NewCount, file)
		case before.SHA256 == file.SHA256:
			sample(&s.Reused, &s.ReusedCount, file)
		}
		if known && file.HasText() && file.Validation != MetadataReused {
			sample(&s.Reread, &s.RereadCount, file)
		}
	}
	for _, before := range previous.Files {
		switch file := current.counterpart(before); {
		case !before.HasText():
		case file == nil && (current.Coverage.Interrupted || !InScope(current.Scope, before.Path)):
			sample(&s.Uncovered, &s.UncoveredCount, before)
		case file == nil || file.SHA256 != before.SHA256:
			sample(&s.Invalidated, &s.InvalidatedCount, before)
		}
	}
	return s
}

// counterpart is File for a file of another snapshot, which is mostly in the same place.
func (s *Snapshot) counterpart(other *File) *File {
	if other.Index < len(s.Files) && s.Files[other.Index].Path == other.Path {
		return s.Files[other.Index]
	}
	return s.File(other.Path)
}

func sample(paths *[]string, count *int, file *File) {
	if *count++; *count <= MaxSamplePaths {
		*paths = append(*paths, file.Path)
	}
}
