//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"repoatlas/contracts/capability"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
)

// A locator works out the paths behind a capability's resources.
type locator struct {
	request Request
	granted Granted
	rules   []rule
}

func locate(request Request) ([]rule, Granted, error) {
	needs := request.Capability
	if needs.Grant == capability.Recipe {
		return enterSandbox(request)
	}
	l := &locator{request: request, granted: Granted{Place: request.Place, Capability: needs}}
	l.allow(readAccess|fileAccess&^runAccess, os.DevNull)
	l.allow(socketAccess, request.SocketDir)
	l.rules = append(l.rules, programRules(request.Program)...)

	if slices.Contains(needs.Reads, capability.Repository) || slices.Contains(needs.Reads, capability.IgnoreFiles) {
		repository, err := gitlocate.Find(request.Workspace)
		if err != nil {
			l.granted.RepositoryRefusal = refusal.From(err)
		}
		l.granted.Repository = repository
	}
	if slices.Contains(slices.Concat(needs.Reads, needs.Writes), capability.IgnoreFiles) {
		l.recordBasis()
	}
	for _, program := range needs.Runs {
		if err := l.allowProgram(program); err != nil {
			return nil, Granted{}, err
		}
	}
	if request.Rehearsal {
		needs.Writes = nil
	}
	for _, resource := range slices.Concat(needs.Reads, needs.Writes) {
		paths, err := l.paths(resource)
		if err != nil {
			return nil, Granted{}, err
		}
		if slices.Contains(needs.Writes, resource) {
			l.allow(writeAccess, paths...)
		} else {
			l.allow(readAccess, paths...)
		}
	}
	return l.rules, l.granted, nil
}

// recordBasis covers the workspace and the way to its repository. Locating the ignore files adds the rest.
func (l *locator) recordBasis() {
	basis, repository := Basis{}, l.granted.Repository
	basis.add(l.request.Workspace)
	for dir := l.request.Workspace; ; dir = filepath.Dir(dir) {
		if basis.add(filepath.Join(dir, ".git")); dir == filepath.Dir(dir) || repository != nil && dir == repository.Root {
			break
		}
	}
	l.granted.Basis = basis
}

func (l *locator) allow(allowed access, paths ...string) {
	for _, path := range paths {
		if path != "" {
			l.rules = append(l.rules, rule{path, allowed})
		}
	}
}

func (l *locator) allowProgram(program capability.Program) error {
	if program != capability.Git {
		return unknownWord(string(program))
	}
	untrusted := l.request.Workspace
	if l.granted.Repository != nil {
		untrusted = l.granted.Repository.Root
	}
	programs, err := l.request.Operator.GitPrograms(untrusted)
	if err != nil {
		return err
	}
	for _, path := range programs {
		l.rules = append(l.rules, programRules(path)...)
	}
	// Temporary names, and the time zone of a commit.
	l.allow(readAccess, "/dev/urandom", "/etc/localtime")
	l.granted.Git = programs[0]
	l.granted.Operator = gitlocate.Operator{Home: l.request.Operator.Home, ConfigHome: l.request.Operator.ConfigHome}
	return nil
}

func (l *locator) paths(resource capability.Resource) ([]string, error) {
	switch resource {
	case capability.Workspace:
		return []string{l.request.Workspace}, nil
	case capability.Worktrees:
		return []string{l.request.Worktrees}, nil
	case capability.GitConfig:
		prefix := filepath.Dir(filepath.Dir(l.granted.Git))
		return l.request.Operator.GitConfig(filepath.Join(prefix, "etc", "gitconfig")).Files, nil
	case capability.IgnoreFiles, capability.Repository, capability.Checkout, capability.GitFolder,
		capability.ObjectStore, capability.WorktreeAdmin:
		if l.granted.Repository == nil {
			return nil, nil
		}
		return l.repositoryPaths(resource, l.granted.Repository)
	default:
		return nil, unknownWord(string(resource))
	}
}

func (l *locator) repositoryPaths(resource capability.Resource, repository *gitlocate.Repository) ([]string, error) {
	switch resource {
	case capability.IgnoreFiles:
		config := l.request.Operator.GitConfig()
		l.granted.Basis.add(slices.Concat(config.Places, repository.IgnorePlaces(l.request.Workspace))...)
		if config.ExcludesFile != "" {
			l.granted.IgnoreFiles = []string{config.ExcludesFile}
		}
		l.granted.IgnoreFiles = append(l.granted.IgnoreFiles, repository.IgnoreFiles(l.request.Workspace)...)
		return l.granted.IgnoreFiles, nil
	case capability.Checkout:
		return []string{repository.Root}, nil
	case capability.GitFolder:
		return []string{repository.GitDir, repository.CommonDir}, nil
	case capability.ObjectStore:
		return []string{filepath.Join(repository.CommonDir, "objects")}, nil
	case capability.WorktreeAdmin:
		return worktreeRecords(repository)
	default:
		return append([]string{repository.Root, repository.GitDir, repository.CommonDir}, repository.Alternates...), nil
	}
}

// worktreeRecords creates the folder first, since a rule can only name what exists, and the right
// to create it would be the right to write anywhere in the Git folder.
func worktreeRecords(repository *gitlocate.Repository) ([]string, error) {
	records := filepath.Join(repository.CommonDir, "worktrees")
	if err := os.Mkdir(records, 0o777); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, refusal.Blocked("git-folder-unwritable", fmt.Sprintf("worktrees cannot be recorded: %v", err),
			"make the Git folder writable, and check that its disk has room")
	}
	if !gitlocate.IsRealDir(records) {
		return nil, refusal.Blocked("git-folder-untrusted", records+" is not a real folder", "remove it, or use a fresh clone")
	}
	return []string{records}, nil
}

func unknownWord(word string) error {
	return unenforceable(fmt.Sprintf("%s does not know how to grant %q", Binary, word),
		"reinstall RepoAtlas, so that all of its binaries are of one version")
}
