package policy

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestEveryKeyIsRead(t *testing.T) {
	got, err := Parse(`---
Branch: 1.10
manifest: package.json
licence: MIT
tag-prefix: ""
documents: {readme: ../README.md, release_checklist: 'docs\list.md'}
requiredText: {A.md: one}
checklist: {harnessSmoke: smoke, items: []}
versionFiles: [v.go]
tags: {v1.0.0: 1234567}
sourceFirst: Yes
---
`, "pkg")
	want := Policy{
		Branch: "1.10", Manifest: "pkg/package.json", License: "MIT", TagPrefix: new(""),
		Documents:    Documents{Readme: "README.md", ReleaseChecklist: "pkg/docs/list.md"},
		RequiredText: []Phrases{{"pkg/A.md", []string{"one"}}}, Checklist: Checklist{HarnessSmoke: "smoke", Items: []string{}},
		VersionFiles: []string{"pkg/v.go"}, Tags: []Tag{{"v1.0.0", "1234567"}}, SourceFirst: true,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAPolicyThatSaysNothingAsksForTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# later\n", "---\n", "documents:\n"} {
		if got, err := Parse(text, "."); err != nil || !reflect.DeepEqual(got, Policy{}) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"branch: a: b":                          "line 1: mapping values",
		"branch: a\ndocuments:\n\treadme: x":    "line 3: found character",
		"branch: a\n\nBRANCH: b":                "line 3: branch is given twice",
		"documents:\n  readme: a\n  reedme: b":  `line 3: unknown key "reedme"`,
		"\nbranch: [a]":                         "line 2: expected a single value",
		"branch: #1":                            "line 1: the value is empty",
		"- a":                                   "line 1: expected",
		"sourceFirst: maybe":                    "line 1: expected true or false",
		"tags:\n  v1: main":                     "line 2: a tag's value",
		"versionFiles:\n- a\n- ../b":            `line 3: "../b" is not a relative path`,
		"manifest: /etc/passwd":                 "line 1: \"/etc/passwd\" is not",
		"requiredText:\n  .GIT/config: a":       `line 2: ".GIT/config" is not`,
		"checklist:\n  items: [a]":              "line 2: checklist needs documents.releaseChecklist",
		"branch: a\n---\nbranch: b":             "line 2: a second YAML document",
		"versionFiles: &a [*a]":                 "line 1: ",
		"branch: a\nlicense: *nowhere":          "line 2: unknown anchor",
		"branch: a\nlicense: b\x01":             "line 2: control characters",
		"branch: a\nlicense: b\n- c\nmanifest:": "line 3: did not find expected key",
	} {
		if _, err := Parse(text, "."); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("documents: &a {readme: x}\nchecklist: *a\ntags: {a: b}\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text, "."); err != nil && !errors.As(err, new(*Error)) {
			t.Errorf("an error with no line: %v", err)
		}
	})
}
