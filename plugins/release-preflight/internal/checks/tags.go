package checks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/version"
)

const fetchTags = "run `git fetch --tags origin`"

// A releaseTag names a version of the package under inspection, not of another in the repository.
type releaseTag struct{ name, version string }

// releaseTags returns the tags in the order of their names. A package below the root that has tags
// under its own name does not own the bare ones.
func (r *run) releaseTags(of release) []releaseTag {
	if r.policy.TagPrefix != nil {
		return r.tagsWith([]string{*r.policy.TagPrefix})
	}
	var own []string
	for _, name := range []string{of.manifest.Name, of.manifest.ShortName(), of.dir, path.Base(of.dir)} {
		if name != "" && name != "." {
			own = append(own, name+"@", name+"-", name+"_", name+"/", name+"==")
		}
	}
	if named := r.tagsWith(own); of.dir != "." && len(named) > 0 {
		return named
	}
	return r.tagsWith(append(own, "", "release-", "release/", "releases/", "rel-", "rel/", "version-"))
}

func (r *run) tagsWith(prefixes []string) []releaseTag {
	var tags []releaseTag
	for name := range r.history.Tags {
		for _, prefix := range prefixes {
			if len(name) <= len(prefix) || !strings.EqualFold(name[:len(prefix)], prefix) {
				continue
			}
			if number := version.Bare(name[len(prefix):]); version.Valid(number) {
				tags = append(tags, releaseTag{name, number})
				break
			}
		}
	}
	slices.SortFunc(tags, func(a, b releaseTag) int { return strings.Compare(a.name, b.name) })
	return tags
}

// tagAtHead prefers the candidate's own tag. It looks at the others only where one could matter.
func (r *run) tagAtHead(of release) (best releaseTag, found bool) {
	if !r.hasHead() || of.version != "" && r.history.Branch != "" {
		return best, false
	}
	if own, ok := of.tagOf(of.version); ok && r.isAtHead(own) {
		return own, true
	}
	for _, tag := range of.tags {
		if r.isAtHead(tag) && (!found || version.Compare(tag.version, best.version) > 0) {
			best, found = tag, true
		}
	}
	return best, found
}

func (r *run) isAtHead(tag releaseTag) bool {
	commit, err := r.history.Peel(tag.name)
	return err == nil && commit == r.history.Head
}

// tagOf prefers v1.2.0 to a moving tag such as v1.2.
func (of release) tagOf(number string) (releaseTag, bool) {
	index := slices.IndexFunc(of.tags, func(tag releaseTag) bool { return tag.version == number })
	if index < 0 && number != "" {
		index = slices.IndexFunc(of.tags, func(tag releaseTag) bool { return version.Same(tag.version, number) })
	}
	if index < 0 {
		return releaseTag{}, false
	}
	return of.tags[index], true
}

func (r *run) checkCandidateTag() {
	const id, blocker = "candidate-tag", "candidate-tag-already-created"
	tag, exists := r.release.tagOf(r.release.version)
	switch {
	case !exists && len(r.history.Shallow) > 0:
		r.pass(id, "no tag names "+r.release.version+", but a shallow clone may lack tags").Remedy =
			"to be sure, " + fetchTags + "; with actions/checkout, set fetch-depth: 0"
	case !exists:
		r.pass(id, "no tag names "+r.release.version+" yet")
	case tag.name == r.release.checkedOutTag:
		r.pass(id, "this is a checkout of "+tag.name)
	case r.isAtHead(tag):
		r.block(id, blocker, tag.name+" already exists, at HEAD", fmt.Sprintf(
			"raise the version in %s for the next release; to check this one, run `git switch --detach %s`", r.release.versionFile(), shellWord(tag.name)))
	default:
		r.block(id, blocker, tag.name+" already exists, at another commit", "raise the version in "+r.release.versionFile()+" for the next release; never move a published tag")
	}
}

func (r *run) checkFixedTags() {
	const id = "existing-tags"
	var faults []string
	for _, fixed := range r.policy.Tags {
		object, exists := r.history.Tags[fixed.Name]
		if !exists {
			faults = append(faults, fixed.Name+" is missing")
		} else if commit, err := r.history.Peel(fixed.Name); err != nil {
			faults = append(faults, fmt.Sprintf("%s cannot be read: %v", fixed.Name, err))
		} else if !strings.HasPrefix(commit.String(), fixed.Commit) && !strings.HasPrefix(object.String(), fixed.Commit) {
			faults = append(faults, fmt.Sprintf("%s is at %.12s, not %.12s", fixed.Name, commit, fixed.Commit))
		}
	}
	if len(faults) > 0 {
		r.block(id, "existing-tag-missing-or-drifted", some(faults, "; "),
			"if a tag is missing, "+fetchTags+"; if one has moved, find out who moved it, and restore it")
	} else if len(r.policy.Tags) > 0 {
		r.pass(id, "every tag that the policy lists is where it was")
	}
}
