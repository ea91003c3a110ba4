package checks

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/manifest"
	"repoatlas/plugins/release-preflight/internal/version"
	"repoatlas/shared/refusal"
)

func (r *run) checkVersion() {
	r.checkMetadata()
	if r.release.version != "" {
		r.checkAgreement()
	}
	if r.hasHead() && r.release.version != "" {
		r.checkCandidateTag()
	}
	if r.history != nil {
		r.checkFixedTags()
	}
}

func (r *run) checkMetadata() {
	const id, blocker = "package-metadata", "package-metadata-invalid"
	if located, ok := errors.AsType[*manifest.Error](r.release.invalid); ok {
		c := r.block(id, blocker, located.Error(), "correct the manifest, or name the right one as manifest in the policy")
		c.Path, c.Line = located.Path, uint32(located.Line)
	} else if r.release.invalid != nil {
		refused := refusal.From(r.release.invalid)
		r.block(id, blocker, refused.Reason, refused.Remedy).Path = r.release.manifest.Path
	} else {
		r.pass(id, fmt.Sprintf("version %s, from %s", r.release.version, r.release.versionSource))
	}
}

// versionFile is where the next version is to be written.
func (of release) versionFile() string {
	if of.manifest.Version != "" {
		return of.manifest.Path
	}
	return cmp.Or(of.changelogPath, "a changelog") + ", with a new heading,"
}

func (r *run) checkAgreement() {
	const id = "candidate-version"
	candidate := r.release.version
	faults := slices.Concat(r.disagreeingManifests(), r.disagreeingFiles())
	if tag := r.release.checkedOutTag; tag != "" {
		if own, _ := r.release.tagOf(candidate); own.name != tag {
			faults = append(faults, "HEAD is the tag "+tag)
		}
	}
	if newest, ok := r.release.changelog.Newest(true); ok && version.Compare(newest.Version, candidate) > 0 && !r.isReleased(newest.Version) {
		faults = append(faults, fmt.Sprintf("%s already announces %s", r.release.changelogPath, newest.Version))
	}
	if len(faults) == 0 {
		r.pass(id, "nothing contradicts "+candidate)
		return
	}
	r.block(id, "candidate-version-mismatch", fmt.Sprintf("%s has %s, but %s", r.release.versionSource, candidate, some(faults, "; ")),
		"give them all the version to release, and refresh the lock file; if they are separate packages, name this one's as manifest in the policy",
	).Path = r.release.manifest.Path
}

// A maintenance branch may list the releases of a later line, and a shared changelog those of another package.
func (r *run) isReleased(number string) bool {
	_, tagged := r.release.tagOf(number)
	return tagged || r.release.manifest.Version != "" && !strings.HasPrefix(r.release.changelogPath, strings.TrimPrefix(path.Clean(r.release.dir)+"/", "./"))
}

func (r *run) disagreeingManifests() (faults []string) {
	for _, sibling := range r.release.siblings {
		if sibling.Version != "" && !sibling.Private && !version.Same(sibling.Version, r.release.version) {
			faults = append(faults, sibling.Path+" has "+sibling.Version)
		}
	}
	if own := r.release.manifest; own.Version != "" {
		if lockFile, locked := own.Locked(r.files); locked != "" && locked != "0.0.0" && !version.Same(locked, own.Version) {
			faults = append(faults, lockFile+" has "+locked)
		}
	}
	return faults
}

func (r *run) disagreeingFiles() (faults []string) {
	for _, name := range r.policy.VersionFiles {
		mentioned, err := manifest.Mentioned(r.files, name)
		switch {
		case err != nil:
			faults = append(faults, err.Error())
		case slices.ContainsFunc(mentioned, func(number string) bool { return version.Same(number, r.release.version) }):
		case len(mentioned) == 1:
			faults = append(faults, name+" has "+mentioned[0])
		default:
			faults = append(faults, name+" does not mention it")
		}
	}
	return faults
}

// checkSourceFirst holds a project that ships as source to manifests that no registry will accept.
func (r *run) checkSourceFirst() {
	if !r.policy.SourceFirst {
		return
	}
	manifests := append([]manifest.Manifest{r.release.manifest}, r.release.siblings...)
	manifests = append(manifests, r.release.manifest.Published(r.files, "")...)
	for _, name := range r.policy.VersionFiles {
		if m, err := manifest.Read(r.files, name); err == nil {
			manifests = append(manifests, m)
		}
	}
	var open []string
	var first manifest.Manifest
	for _, m := range manifests {
		if m.Name != "" && !m.Private && !slices.Contains(open, m.Path) {
			if open = append(open, m.Path); len(open) == 1 {
				first = m
			}
		}
	}
	if len(open) == 0 {
		r.pass("distribution", "no manifest allows publishing to a registry")
		return
	}
	r.block("distribution", "source-first-release-boundary-mismatch", "the policy says source-first, but a registry would accept "+some(open, ", "),
		fmt.Sprintf("set %s in %s, or remove sourceFirst from the policy", first.HowToKeepPrivate(), first.Path)).Path = first.Path
}
