package survey

import (
	"errors"
	"path"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// goModule finds no entry point: only the parser can tell which packages are programs.
func (s *survey) goModule(u *unit) {
	hasCode := false
	for _, file := range below(s.paths, u.Folder) {
		hasCode = hasCode || path.Ext(file) == ".go"
	}
	if s.admit(u, "go"); !hasCode {
		s.setAside(u) // it pins tools, or holds a site's theme
	}
	parsed, err := modfile.ParseLax(u.manifest, s.text(u.manifest), nil)
	if err != nil {
		line := 0
		if list, ok := errors.AsType[modfile.ErrorList](err); ok {
			line = list[0].Pos.Line
		}
		s.problem(u.manifest, line, "not a valid go.mod")
		return
	}
	if parsed.Module != nil {
		name, _, _ := module.SplitPathVersion(parsed.Module.Mod.Path)
		u.named(name, at(u.manifest, parsed.Module.Syntax.Start.Line))
	}
	if parsed.Go != nil {
		u.requires("Go "+parsed.Go.Version, at(u.manifest, parsed.Go.Syntax.Start.Line))
	}
	for _, required := range parsed.Require {
		if name, _, _ := module.SplitPathVersion(required.Mod.Path); !required.Indirect {
			u.depends(name, false, at(u.manifest, required.Syntax.Start.Line))
		}
	}
	if hasCode {
		u.uses("Go modules", packageManager, u.Place)
		u.usually(toBuild, "go build ./...", u.Place)
		u.usually(toTest, "go test ./...", u.Place)
	}
}
