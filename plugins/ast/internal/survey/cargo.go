package survey

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/plugins/ast/internal/survey/document"
)

func (s *survey) cargo(u *unit) {
	s.admit(u, "cargo")
	manifest := s.parse(u.manifest, document.TOML)
	crate := manifest.Get("package")
	u.identify(u.manifest, crate)
	u.Private = crate.Get("publish").Text() == "false"
	if crate.Get("metadata", "cargo-fuzz") != nil || u.Name == "xtask" {
		s.setAside(u)
	}
	members := texts(manifest.Get("workspace", "members"))
	s.gathers("cargo", u.Folder, members)

	for _, section := range []string{"dependencies", "dev-dependencies"} {
		for _, dependency := range manifest.Get(section).Children() {
			optional := dependency.Get("optional").Text() == "true"
			u.depends(dependency.Key, section != "dependencies" || optional, in(u.manifest, dependency))
		}
	}
	for _, version := range []*document.Node{crate.Get("rust-version"), manifest.Get("workspace", "package", "rust-version")} {
		if version.Text() != "" {
			u.requires("Rust "+version.Text(), in(u.manifest, version))
		}
	}
	if !u.Member {
		all := ""
		if len(members) > 0 {
			all = " --workspace"
		}
		u.uses("Cargo", packageManager, u.Place)
		u.usually(toBuild, "cargo build"+all, u.Place)
		u.usually(toTest, "cargo test"+all, u.Place)
	}
	if crate != nil {
		s.cargoTargets(u, manifest)
	}
}

// cargoTargets lists declared targets, and then those that Cargo finds by their place.
func (s *survey) cargoTargets(u *unit, manifest *document.Node) {
	for _, bin := range manifest.Get("bin").Children() {
		name := bin.Get("name").Text()
		file := s.first(u.Folder, bin.Get("path").Text(), "src/bin/"+name+".rs", "src/bin/"+name+"/main.rs", "src/main.rs")
		u.enter(program, name, file, in(u.manifest, cmp.Or(bin.Get("path"), bin)), false)
	}
	found := func(name, file string) {
		if !slices.ContainsFunc(u.entries, func(entry *surveyv1.Entry) bool { return entry.Path == file }) {
			u.enter(program, name, file, u.Place, false)
		}
	}
	if manifest.Get("package", "autobins").Text() != "false" {
		found(u.Name, s.first(u.Folder, "src/main.rs"))
		for _, file := range s.matching(u.file("src/bin"), "*.rs") {
			found(strings.TrimSuffix(path.Base(file), ".rs"), file)
		}
		for _, file := range s.matching(u.file("src/bin"), "*/main.rs") {
			found(path.Base(path.Dir(file)), file)
		}
	}
	lib := manifest.Get("lib")
	u.enter(library, cmp.Or(lib.Get("name").Text(), u.Name), s.first(u.Folder, lib.Get("path").Text(), "src/lib.rs"), u.Place, false)
}
