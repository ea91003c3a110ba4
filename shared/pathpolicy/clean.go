package pathpolicy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repoatlas/shared/refusal"
)

// CodeOutsideWorkspace is the refusal code for a path that cannot name anything in the workspace.
const CodeOutsideWorkspace = "path-outside-workspace"

// Clean returns the canonical form of a workspace-relative path: no empty or "." segment and no
// final slash. The root is ".". Its errors are refusals.
func Clean(given string) (string, error) {
	isSeparator := func(r rune) bool { return r == '/' || r == '\\' }
	switch {
	case strings.ContainsRune(given, 0):
		return "", outside(given, "holds a NUL byte")
	case isAbsolute(given):
		return "", outside(given, "is absolute")
	case strings.Contains(given, "..") && slices.Contains(strings.FieldsFunc(given, isSeparator), ".."):
		return "", outside(given, `has a ".." segment`)
	}
	return path.Clean(given), nil
}

// isAbsolute knows Windows spellings too, since a host's file provider may run there.
func isAbsolute(given string) bool {
	hasDrive := len(given) > 2 && given[1] == ':' && (given[2] == '/' || given[2] == '\\')
	return hasDrive || strings.HasPrefix(given, "/") || strings.HasPrefix(given, `\\`)
}

func outside(given, fault string) error {
	return refusal.BadInput(CodeOutsideWorkspace, fmt.Sprintf("the path %.200q %s", given, fault),
		"give a path inside the workspace, relative to its root, such as src/main.go")
}
