package typescript

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A patternMap is a table whose keys may hold one star: `paths`, `exports` or `imports`.
type patternMap struct {
	exact map[string]jsonValue
	// starred has the longest prefix first.
	starred []starredKey
}

type starredKey struct {
	prefix, suffix string
	value          jsonValue
}

func newPatternMap(object jsonValue) *patternMap {
	m := &patternMap{exact: map[string]jsonValue{}}
	for key, value := range object.members() {
		if prefix, suffix, starred := strings.Cut(key, "*"); starred {
			m.starred = append(m.starred, starredKey{prefix, suffix, value})
		} else {
			m.exact[key] = value
		}
	}
	slices.SortStableFunc(m.starred, func(a, b starredKey) int { return cmp.Compare(len(b.prefix), len(a.prefix)) })
	return m
}

// newSubpathMap reads `exports` or `imports`, where a longer suffix settles a tie.
func newSubpathMap(field jsonValue) *patternMap {
	if !field.exists() || field.isNull() {
		return nil
	}
	for key := range field.members() {
		if strings.HasPrefix(key, ".") || strings.HasPrefix(key, "#") {
			m := newPatternMap(field)
			slices.SortStableFunc(m.starred, func(a, b starredKey) int {
				return cmp.Or(cmp.Compare(len(b.prefix), len(a.prefix)), cmp.Compare(len(b.suffix), len(a.suffix)))
			})
			return m
		}
	}
	return &patternMap{exact: map[string]jsonValue{".": field}}
}

// match returns the best key's value, which does not exist if none fits, and what its star stands for.
func (m *patternMap) match(name string) (value jsonValue, star string) {
	if m == nil {
		return jsonValue{}, ""
	}
	if value, found := m.exact[name]; found {
		return value, ""
	}
	for _, key := range m.starred {
		if rest, found := strings.CutPrefix(name, key.prefix); found && strings.HasSuffix(rest, key.suffix) {
			return key.value, strings.TrimSuffix(rest, key.suffix)
		}
	}
	return jsonValue{}, ""
}

// matchGlob matches a path against a pattern in which ** stands for any number of folders, and
// one {a,b} for either.
func matchGlob(pattern, file string) bool {
	before, rest, opened := strings.Cut(pattern, "{")
	if choices, after, closed := strings.Cut(rest, "}"); opened && closed {
		return slices.ContainsFunc(strings.Split(choices, ","), func(choice string) bool { return matchSegments(before+choice+after, file) })
	}
	return matchSegments(pattern, file)
}

// matchSegments goes back only to the latest **, so it takes no exponential time.
func matchSegments(pattern, file string) bool {
	wanted, given := strings.Split(path.Clean(pattern), "/"), strings.Split(file, "/")
	w, g, starW, starG := 0, 0, -1, 0
	for g < len(given) {
		switch {
		case w < len(wanted) && wanted[w] == "**":
			starW, starG = w, g
			w++
		case w < len(wanted) && matchSegment(wanted[w], given[g]):
			w, g = w+1, g+1
		case starW >= 0:
			starG++
			w, g = starW+1, starG
		default:
			return false
		}
	}
	return !slices.ContainsFunc(wanted[w:], func(segment string) bool { return segment != "**" })
}

func matchSegment(pattern, name string) bool {
	matches, _ := path.Match(pattern, name)
	return matches || pattern == name
}
