package checks

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/changelog"
	"repoatlas/plugins/release-preflight/internal/manifest"
	"repoatlas/plugins/release-preflight/internal/version"
	"repoatlas/shared/refusal"
)

// A release is what the repository would release now.
type release struct {
	// dir is the folder of the package or project.
	dir string
	// manifest is zero for a project that has none, and siblings are the others in its folder.
	manifest manifest.Manifest
	siblings []manifest.Manifest
	// invalid says why no version can be named, if none can.
	invalid error

	version, versionSource string
	changelogPath          string
	changelog              changelog.Changelog
	tags                   []releaseTag
	// checkedOutTag is the release tag that a detached HEAD sits on, as in a workflow that a tag started.
	checkedOutTag string
}

func (r *run) findRelease(start, policyDir, folderName string) release {
	found := release{dir: cmp.Or(policyDir, r.nearestPackage(start))}
	names := []string{folderName}
	if r.history != nil {
		names = []string{r.history.OriginName, folderName}
	}
	found.invalid = r.chooseManifest(&found, names)
	found.changelogPath, found.changelog = r.findChangelog(found.dir)
	if r.hasHead() {
		found.tags = r.releaseTags(found)
	}

	found.version, found.versionSource = found.manifest.Version, found.manifest.Path
	if newest, ok := found.changelog.Newest(false); ok && found.version == "" && found.invalid == nil {
		found.version, found.versionSource = newest.Version, found.changelogPath
	}
	if tag, ok := r.tagAtHead(found); ok {
		if found.version == "" && found.invalid == nil {
			found.version, found.versionSource = tag.version, "the tag "+tag.name
		}
		if r.history.Branch == "" {
			found.checkedOutTag = tag.name
		}
	}
	if found.version == "" && found.invalid == nil {
		found.invalid = refusal.Blocked("", "no npm, Cargo or Python manifest, changelog heading or tag at HEAD gives a version",
			"give the manifest a version or, for Go and other languages, begin CHANGELOG.md with a heading such as `## 1.2.0`")
	}
	return found
}

// nearestPackage lets a run inside one package of a monorepo be about that package.
func (r *run) nearestPackage(start string) string {
	for _, dir := range upFrom(start) {
		if dir == "." {
			break
		}
		manifests, _ := manifest.In(r.files, dir)
		if len(manifests) > 0 && !manifests[0].Private && (manifests[0].Version != "" || manifests[0].Computed) || r.isGoModule(dir) && r.hasOwnChangelog(dir) {
			return dir
		}
	}
	return "."
}

func (r *run) isGoModule(dir string) bool {
	_, ok := r.files.Find(path.Join(dir, "go.mod"))
	return ok
}

func (r *run) chooseManifest(into *release, repositoryNames []string) (err error) {
	if r.policy.Manifest != "" {
		into.manifest, err = manifest.Read(r.files, r.policy.Manifest)
		into.dir = path.Dir(r.policy.Manifest)
		return err
	}
	manifests, err := manifest.In(r.files, into.dir)
	if err != nil || len(manifests) == 0 {
		return err
	}
	best := manifests[0]
	if r.isGoModule(into.dir) && (best.Private || best.Version == "") {
		return nil // it only lists a Go project's tools
	}
	into.manifest, into.siblings = best, manifests[1:]
	switch {
	case best.Version != "":
		return nil
	case len(best.Members) > 0:
		return r.chooseMember(into, append([]string{best.ShortName()}, repositoryNames...))
	case best.Computed || best.Private:
		return nil
	default:
		return refusal.Blocked("", best.Path+" has no version", "add the version to it")
	}
}

// chooseMember finds the release of a workspace whose root has no version: the package that is
// named like the repository, or else the version that all packages share.
func (r *run) chooseMember(into *release, names []string) error {
	root := into.manifest
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || name == "." })
	// A package's folder is usually named like it, and looking there first spares reading all the others.
	var members []manifest.Manifest
	for _, folder := range append(names, "") {
		members = root.Published(r.files, folder)
		for _, m := range members {
			if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(m.ShortName(), name) }) {
				into.manifest, into.siblings, into.dir = m, nil, m.Dir()
				return nil
			}
		}
	}
	if len(members) == 0 {
		return nil
	}
	if !slices.ContainsFunc(members, func(m manifest.Manifest) bool { return !version.Same(m.Version, members[0].Version) }) {
		into.manifest, into.siblings = members[0], nil
		if len(members) == 1 {
			into.dir = members[0].Dir()
		}
		return nil
	}
	var listed []string
	for _, m := range members {
		listed = append(listed, m.Dir()+" "+m.Version)
	}
	return refusal.Blocked("", fmt.Sprintf("%s has no version, and its packages differ: %s", root.Path, some(listed, ", ")),
		"run this in the folder of the package to release, or name its manifest as manifest in the policy")
}
