package main

import (
	"os"
	"path/filepath"
	"testing"
)

const checklistPolicy = `documents: {releaseChecklist: LIST.md}
checklist: {harnessSmoke: smoke test, readmeRecheck: read the README, copyrightHolder: holder}
`

func checklist(smoke, readme, holder, other string) string {
	return "- [" + smoke + "] Smoke\n  test passed\n* [" + readme + "] Read the README\n1. [" + holder + "] Holder\n- [" + other + "] Other\n"
}

func TestCommittedFilesRaiseAndClearEachBlocker(t *testing.T) {
	ticked := files{"LIST.md": checklist("x", "X", "x", "x")}
	for _, c := range []struct {
		blocker, mentions string
		raise, clear      files
	}{
		{"package-metadata-invalid", "package.json, line 3", files{"package.json": "{\n\"version\": \"1.2.0\",\n}"}, readyFiles},
		{"package-metadata-invalid", "not a valid version", files{"package.json": `{"version": "1.2"}`}, readyFiles},
		{"package-metadata-invalid", "has no version", files{"package.json": `{"name": "demo"}`}, readyFiles},
		{"candidate-version-mismatch", "package-lock.json has 1.1.0", files{"package-lock.json": `{"name": "demo", "version": "1.1.0"}`}, files{"package-lock.json": `{"version": "1.2.0"}`}},
		{"candidate-version-mismatch", "v.go has 1.2.10", files{policyFile: "versionFiles: [v.go]", "v.go": `const V = "1.2.10"`}, files{"v.go": `const V = "v1.2.0"`}},
		{"candidate-version-mismatch", "announces 1.3.0", files{"CHANGELOG.md": "## 1.3.0\n- a\n## 1.2.0\n- b\n"}, files{"CHANGELOG.md": "## 1.3.0 - TBD\n- a\n## 1.2.0\n- b\n"}},
		{"readme-missing", "README", files{"README.md": " \n"}, files{"docs/Readme.rst": "Demo"}},
		{"license-document-missing", "LICENSE", files{"LICENSE": gone, "license.go": "package demo"}, files{"MIT-Licence.txt": mit}},
		{"license-mismatch", "reads as Apache-2.0", files{"LICENSE": apache}, readyFiles},
		{"license-mismatch", "the policy declares ISC", files{policyFile: "license: ISC"}, files{policyFile: "license: mit"}},
		{"changelog-missing", "CHANGELOG", files{"CHANGELOG.md": gone}, files{"HISTORY": "1.2.0\n=====\nNew.\n"}},
		{"release-notes-pending", "no heading for 1.2.0", files{"CHANGELOG.md": "## Unreleased\n- For 1.2.0\n## 1.2.0-rc.1\n- a\n"}, readyFiles},
		{"release-notes-pending", "not yet released", files{"CHANGELOG.md": "## [1.2.0] - Unreleased\n- a\n"}, readyFiles},
		{"release-notes-pending", "says nothing", files{"CHANGELOG.md": "## 1.2.0\n### Added\n## 1.1.0\n- a\n"}, readyFiles},
		{"notice-document-missing", "NOTICE", files{policyFile: "documents: {notice: NOTICE}"}, files{"NOTICE": "text"}},
		{"support-policy-missing", "d/S.md", files{policyFile: "documents: {support: d/S.md}"}, files{"d/s.md": "text"}},
		{"release-process-missing", "R.md", files{policyFile: "documents: {releaseProcess: R.md}"}, files{"R.md": "text"}},
		{"release-checklist-missing", "LIST.md", files{policyFile: checklistPolicy}, ticked},
		{"required-text-missing", `lacks "no warranty"`, files{policyFile: "requiredText: {README.md: [install it from source, no warranty]}"}, files{"README.md": "Install it\nfrom source. NO WARRANTY."}},
		{"harness-smoke-pending", "Smoke test passed", files{policyFile: checklistPolicy, "LIST.md": checklist(" ", "x", "x", "x")}, ticked},
		{"readme-recheck-pending", "Read the README", files{policyFile: checklistPolicy, "LIST.md": checklist("x", " ", "x", "x")}, ticked},
		{"copyright-holder-unconfirmed", "no such box", files{policyFile: checklistPolicy, "LIST.md": "- [x] smoke test\n- [x] read the README\n"}, ticked},
		{"checklist-item-pending", "Other", files{policyFile: checklistPolicy, "LIST.md": checklist("x", "x", "x", " ")}, ticked},
		{"active-openspec-change", "add-login", files{"openspec/changes/add-login/tasks.md": "x"}, files{"openspec/changes/add-login": gone, "openspec/changes/archive/add-login/tasks.md": "x"}},
		{"openspec-state-unavailable", "not a directory", files{"openspec/changes": "x"}, files{"openspec/changes": gone, "openspec/project.md": "x"}},
		{"source-first-release-boundary-mismatch", `"private": true`, files{policyFile: "sourceFirst: true"}, files{"package.json": `{"name": "demo", "version": "1.2.0", "private": true}`}},
	} {
		t.Run(c.blocker, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, c.raise)
			mustMention(t, p.expect(c.blocker), c.mentions)
			p.commit(c.clear)
			p.pushed()
			p.expect()
		})
	}
}

func TestOutsideARepositoryItIsBlocked(t *testing.T) {
	p := newProject(t, nil)
	p.write(files{".git": gone})
	mustMention(t, p.expect("git-inspection-failed"), "git init")

	p.git("init", "-q", "-b", "main")
	p.expect("head-unavailable", "workspace-dirty")
	p.git("add", "-A")
	p.git("-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-qm", "first")
	mustMention(t, p.expect("origin-main-unavailable"), "git remote add origin")
	p.pushed()
	if report := p.expect(); report.Revision != p.git("rev-parse", "HEAD") || report.Branch != "main" || report.CandidateVersion != "1.2.0" {
		t.Errorf("wrong facts: %+v", report)
	}
}

func TestADamagedRepositoryStillGetsItsOtherBlockers(t *testing.T) {
	p := newProject(t, files{"LICENSE": gone})
	p.write(files{".git/index": "this is not an index file, though it is long enough to be one"})
	p.expect("git-inspection-failed", "license-document-missing")
}

func TestSHA256IsRefusedByName(t *testing.T) {
	p := newProject(t, nil)
	p.write(files{".git": gone})
	p.git("init", "-q", "--object-format=sha256")
	mustMention(t, p.expect("git-inspection-failed", "workspace-dirty"), "SHA-256")
}

func TestDirtIsWhatGitCallsDirt(t *testing.T) {
	p := newProject(t, nil)
	p.git("config", "status.showUntrackedFiles", "no")
	p.write(files{"stray.txt": "x"})
	mustMention(t, p.expect("workspace-dirty"), "stray.txt")
	p.write(files{".git/info/exclude": "stray.txt\n"})
	p.expect()
}

func TestOnlyWhatWouldBeReleasedCounts(t *testing.T) {
	p := newProject(t, files{".gitignore": "LICENSE\n", "README.md": gone})
	outside := filepath.Join(t.TempDir(), "README.md")
	if err := os.WriteFile(outside, []byte("text"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(p.dir, "README.md")); err != nil {
		t.Fatal(err)
	}
	p.expect("workspace-dirty", "readme-missing", "license-document-missing")
}

func TestDriftSaysWhichWay(t *testing.T) {
	p := newProject(t, nil)
	p.commit(files{"a": "1"})
	mustMention(t, p.expect("origin-main-drift"), "is ahead of origin/main")
	p.pushed()
	p.expect()
	p.git("reset", "-q", "--hard", "HEAD~")
	mustMention(t, p.expect("origin-main-drift"), "is behind origin/main")
	p.commit(files{"b": "1"})
	mustMention(t, p.expect("origin-main-drift"), "has diverged from origin/main")
}

func TestTheCandidatesTagIsFoundUnderItsUsualNames(t *testing.T) {
	p := newProject(t, nil)
	for _, other := range []string{"v1.2.0-rc.1", "other@1.2.0", "exp/v1.2.0", "v11.2.0"} {
		p.git("tag", other)
	}
	p.expect()
	for _, tag := range []string{"v1.2.0", "V1.2.0", "1.2.0", "demo@1.2.0", "demo-v1.2.0", "release/1.2.0"} {
		p.git("tag", "-am", "release", tag)
		mustMention(t, p.expect("candidate-tag-already-created"), tag+" already exists")
		p.git("tag", "-d", tag)
	}
	p.commit(files{policyFile: "tagPrefix: other@"})
	p.pushed()
	mustMention(t, p.expect("candidate-tag-already-created"), "other@1.2.0 already exists, at another commit")
}

func TestListedTagsMustNotMove(t *testing.T) {
	p := newProject(t, nil)
	first := p.git("rev-parse", "HEAD")
	p.commit(files{policyFile: "tags:\n  v1.1.0: " + first[:10]})
	p.pushed()
	mustMention(t, p.expect("existing-tag-missing-or-drifted"), "v1.1.0 is missing")
	p.git("tag", "v1.1.0")
	mustMention(t, p.expect("existing-tag-missing-or-drifted"), "not "+first[:10])
	p.git("tag", "-fam", "release", "v1.1.0", first)
	p.expect()
}

func TestEveryCheckFitsInOneReport(t *testing.T) {
	p := newProject(t, files{
		policyFile: "documents: {releaseChecklist: LIST.md, notice: N, support: S, releaseProcess: R}\n" +
			"checklist: {harnessSmoke: smoke, readmeRecheck: README, copyrightHolder: holder}\n" +
			"requiredText: {N: a}\ntags: {v1.0.0: abcdef0}\nversionFiles: V\nsourceFirst: true\n",
		"LIST.md": checklist(" ", " ", " ", " "), "openspec/changes/one/x": "1", "README.md": gone, "LICENSE": apache, "CHANGELOG.md": "Soon.",
	})
	p.git("tag", "v1.2.0")
	p.commit(nil)
	p.write(files{"stray": ""})
	p.expect("workspace-dirty", "origin-main-drift", "candidate-version-mismatch", "candidate-tag-already-created",
		"existing-tag-missing-or-drifted", "readme-missing", "license-mismatch", "release-notes-pending", "notice-document-missing",
		"support-policy-missing", "release-process-missing", "required-text-missing", "harness-smoke-pending", "readme-recheck-pending",
		"copyright-holder-unconfirmed", "checklist-item-pending", "active-openspec-change", "source-first-release-boundary-mismatch")
}
