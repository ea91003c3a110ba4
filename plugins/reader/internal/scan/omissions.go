package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"repoatlas/contracts/gen/readerv1"
	"repoatlas/plugins/reader/internal/source"
)

// The causes that policy gives, beside a source's.
const (
	excludedFolder       source.Cause = "excluded-folder"
	gitIgnored           source.Cause = "git-ignored"
	nestedCheckout       source.Cause = "nested-checkout"
	sensitive            source.Cause = "sensitive"
	unreadableFolder     source.Cause = "unreadable-folder"
	unusableName         source.Cause = "unusable-name"
	pathTooLong          source.Cause = "path-too-long"
	tooManyFiles         source.Cause = "too-many-files"
	tooManyBytes         source.Cause = "total-bytes-exceeded"
	walkLimitReached     source.Cause = "walk-limit-reached"
	ignoreFileUnread     source.Cause = "ignore-file-unread"
	ignoreRuleMalformed  source.Cause = "ignore-rule-not-understood"
	ignoreRulesTooCostly source.Cause = "ignore-rules-too-costly"
)

const maxSamples = 5

// omissions counts, by cause, what is passed over without being reported as a file.
type omissions struct {
	byCause map[source.Cause]*readerv1.Omission
}

func (o *omissions) add(cause source.Cause, path string) {
	omission := o.byCause[cause]
	if omission == nil {
		if o.byCause == nil {
			o.byCause = map[source.Cause]*readerv1.Omission{}
		}
		omission = &readerv1.Omission{Cause: string(cause), Incomplete: cause != excludedFolder && cause != gitIgnored}
		o.byCause[cause] = omission
	}
	omission.Count++
	if len(omission.SamplePaths) < maxSamples {
		sample := cmp.Or(strings.TrimSuffix(path, "/"), ".")
		sample = strings.ToValidUTF8(sample[:min(len(sample), maxPathBytes-len("\ufffd"))], "\ufffd")
		if cause == unusableName {
			sample = strings.ReplaceAll(sample, `\`, "\ufffd")
		}
		omission.SamplePaths = append(omission.SamplePaths, sample)
	}
}

func (o *omissions) sorted() []*readerv1.Omission {
	return slices.SortedFunc(maps.Values(o.byCause), func(a, b *readerv1.Omission) int {
		return strings.Compare(a.GetCause(), b.GetCause())
	})
}
