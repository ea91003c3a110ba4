package scan

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/plugins/reader/internal/source"
	"repoatlas/shared/pathpolicy"
)

// A scope maps each path that was asked for to true, and each folder above one to false.
// It is nil where everything was asked for.
type scope map[string]bool

// findScope checks, before anything is read, that each path exists and crosses no link.
func findScope(ctx context.Context, from source.Source, given []string, skipMissing bool) (scope, error) {
	found, whole := scope{}, len(given) == 0
	for _, spelling := range given {
		clean, err := pathpolicy.Clean(spelling)
		if err != nil {
			return nil, status.Error(codes.InvalidArgument, err.Error())
		}
		if clean == "." {
			whole = true
			continue
		}
		if len(clean) > maxPathBytes {
			return nil, badScope(clean, "is too long")
		}
		found[clean] = true
		for above := path.Dir(clean); above != "."; above = path.Dir(above) {
			if !found[above] {
				found[above] = false
			}
		}
	}
	if err := found.check(ctx, from, skipMissing); err != nil || whole {
		return nil, err
	}
	return found, nil
}

// check goes in sorted order, so a folder is known to be one before it is listed.
func (s scope) check(ctx context.Context, from source.Source, skipMissing bool) error {
	kinds := map[string]source.Kind{}
	listed := map[string]bool{}
	for _, wanted := range slices.Sorted(maps.Keys(s)) {
		dir, _ := path.Split(wanted)
		if !listed[dir] && (dir == "" || kinds[strings.TrimSuffix(dir, "/")] == source.Folder) {
			listed[dir] = true
			if err := s.lookIn(ctx, from, dir, kinds); err != nil {
				return err
			}
		}
		switch kind, exists := kinds[wanted]; {
		case skipMissing && (!exists || kind == source.Link):
			delete(s, wanted)
		case !exists:
			return badScope(wanted, "does not exist in the workspace")
		case kind == source.Link:
			return badScope(wanted, "is a symbolic link, and links are not followed")
		}
	}
	return nil
}

func (s scope) lookIn(ctx context.Context, from source.Source, dir string, kinds map[string]source.Kind) error {
	isWanted := func(entry source.Entry) bool {
		_, wanted := s[dir+entry.Name]
		return wanted
	}
	listings, err := from.List(ctx, []string{dir}, isWanted)
	if err != nil {
		return err
	}
	if cause := listings[0].Cause; cause != "" && len(listings[0].Entries) == 0 {
		return badScope(path.Clean(dir), "cannot be listed ("+string(cause)+")")
	}
	for _, entry := range listings[0].Entries {
		if isWanted(entry) {
			kinds[dir+entry.Name] = entry.Kind
		}
	}
	return nil
}

func badScope(path, fault string) error {
	return status.Errorf(codes.InvalidArgument, "the scope %.200q %s", path, fault)
}
