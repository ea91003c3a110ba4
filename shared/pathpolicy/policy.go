// Package pathpolicy judges workspace paths by name alone: which may be asked for, which folders are
// not source, and which files must never be opened. It does no I/O.
//
// Paths are workspace-relative and clean, with "/".
package pathpolicy

import (
	"path"
	"strings"
)

// A Policy is the built-in rules plus the operator's. It is safe for concurrent use.
type Policy struct {
	excludeDirs, sensitive []pattern
}

// New adds patterns, in the syntax of path.Match, to the built-in rules. A pattern without a slash
// matches a name at any depth. One with a slash starts at the root, and "**" spans folders.
// Sensitive patterns ignore case, and cover everything below a folder that they match.
func New(excludeDirs, sensitivePatterns []string) *Policy {
	policy := &Policy{}
	for _, text := range excludeDirs {
		policy.excludeDirs = append(policy.excludeDirs, compile(text))
	}
	for _, text := range sensitivePatterns {
		policy.sensitive = append(policy.sensitive, compile(strings.ToLower(text)))
	}
	return policy
}

// Sensitive reports whether the file at rel must never be opened.
func (p *Policy) Sensitive(rel string) bool {
	rel = strings.ToLower(rel)
	return builtInSensitive(rel) || anyCovers(p.sensitive, rel)
}

// ExcludedDir reports whether the folder at rel is skipped. Its parents are not considered.
// besideManifest says that its parent holds a file for which IsManifest is true.
func (p *Policy) ExcludedDir(rel string, besideManifest bool) bool {
	parent, name := path.Split(rel)
	if isToolFolder(name) || outputFolders[name] && (parent == "" || besideManifest) {
		return true
	}
	return anyCovers(p.excludeDirs, rel)
}

// Excluded reports whether the file at rel lies in a skipped folder, or is a checkout's .git file.
// To ask about a folder, end rel with a slash. hasManifest is called, with a folder below the root,
// only where the answer depends on it. It may be nil if no manifest is known.
func (p *Policy) Excluded(rel string, hasManifest func(dir string) bool) bool {
	for end := range len(rel) {
		if rel[end] != '/' {
			continue
		}
		parent, name := path.Split(rel[:end])
		beside := outputFolders[name] && parent != "" && hasManifest != nil && hasManifest(path.Clean(parent))
		if p.ExcludedDir(rel[:end], beside) {
			return true
		}
	}
	return strings.EqualFold(path.Base(rel), ".git")
}

// A pattern has one element a path segment.
type pattern []string

func compile(text string) pattern {
	anchored := strings.Contains(strings.TrimSuffix(text, "/"), "/")
	segments := strings.Split(strings.TrimPrefix(path.Clean(text), "/"), "/")
	if anchored {
		return segments
	}
	return append(pattern{"**"}, segments...)
}

func anyCovers(patterns []pattern, rel string) bool {
	if len(patterns) == 0 {
		return false
	}
	segments := strings.Split(rel, "/")
	for _, p := range patterns {
		if p.covers(segments) {
			return true
		}
	}
	return false
}

// covers reports whether p matches segments or a prefix of them. Only the latest "**" is ever
// widened, which is enough and keeps the work bounded.
func (p pattern) covers(segments []string) bool {
	next, at := 0, 0
	retryNext, retryAt := -1, 0
	for next < len(p) {
		switch {
		case p[next] == "**":
			next++
			retryNext, retryAt = next, at
		case at < len(segments) && matches(p[next], segments[at]):
			next, at = next+1, at+1
		case retryNext >= 0 && retryAt < len(segments):
			retryAt++
			next, at = retryNext, retryAt
		default:
			return false
		}
	}
	return true
}

func matches(glob, name string) bool {
	matched, _ := path.Match(glob, name)
	return matched || glob == name
}
