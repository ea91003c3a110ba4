package gitops

import (
	"io/fs"
	"regexp"
	"strings"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/safetext"
)

const (
	maxPathBytes   = 4096
	maxPhraseBytes = 1024
	maxPhrases     = 256
)

var isObjectID = regexp.MustCompile(`^[0-9a-f]{40}$`).MatchString

func isRelativePath(path string) bool {
	return path != "." && len(path) <= maxPathBytes && fs.ValidPath(path) && !strings.ContainsRune(path, 0)
}

// phrase makes a plugin's words fit on one line, so that they cannot pose as more of a question.
func phrase(text string) string {
	if len(text) > maxPhraseBytes {
		text = text[:maxPhraseBytes] + "…"
	}
	return safetext.Line(text)
}

func phrases(texts []string) []string {
	safe := []string{}
	for _, text := range texts[:min(len(texts), maxPhrases)] {
		safe = append(safe, phrase(text))
	}
	return safe
}

func badReply(what string) error {
	return refusal.Unavailable("plugin-reply-invalid", "the git-lifecycle plugin's reply has "+what,
		"reinstall RepoAtlas, so that all of its binaries are of one version")
}
