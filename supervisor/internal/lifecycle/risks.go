package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/query"
	"repoatlas/supervisor/internal/snapshot"
)

// risks names the nearest dependants and tests of the targets that exist, as of the analysis.
func risks(analysis *snapshot.Snapshot, targets []gitops.Target) []string {
	var existing, unseen []string
	for _, target := range targets {
		if target.Operation == gitops.Add {
			continue
		}
		existing = append(existing, target.RelativePath)
		if analysis.File(target.RelativePath) == nil {
			unseen = append(unseen, target.RelativePath)
		}
	}
	dependants, tests := query.Dependants(analysis, existing)
	found := slices.Concat(
		nearest("Dependants that may break", dependants),
		nearest("Tests that reach the targets", tests),
		nearest("Targets outside the analysis, whose dependants are unknown", unseen))
	if len(existing) > 0 && len(tests) == 0 {
		found = append(found, "No test is known to reach the targets.")
	}
	return append([]string{}, found...)
}

func nearest(label string, paths []string) []string {
	const named = 10
	if len(paths) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s (%d): %s", label, len(paths), strings.Join(clipList(paths, named), ", "))}
}
