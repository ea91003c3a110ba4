package render

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"regexp"
	"strings"

	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/safetext"
)

//go:embed page/*.html page/*.css page/*.js
var page embed.FS

// modules are joined in this order into one script, so their top-level names must differ.
var modules = []string{"model.js", "layout.js", "paint.js", "map.js", "panel.js", "search.js", "main.js"}

var importLine = regexp.MustCompile(`(?m)^import .*\n`)

// HTML writes the atlas as one page that needs nothing else. Its policy admits its own script and
// style by hash, and nothing more; repository text reaches it only as JSON.
func HTML(out io.Writer, a *atlas.Atlas) error {
	data, err := json.Marshal(pageDataOf(a)) // escapes <, > and &
	if err != nil {
		return err
	}
	script, style := "", pageFile("page.css")
	for _, module := range modules {
		script += importLine.ReplaceAllString(pageFile(module), "")
	}
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; " +
		"script-src " + hashSource(script) + "; style-src " + hashSource(style)
	_, err = strings.NewReplacer(
		"{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", string(data),
		"{{name}}", html.EscapeString(safetext.Line(a.Project.Name)),
	).WriteString(out, pageFile("page.html"))
	return err
}

func pageFile(name string) string {
	text, err := page.ReadFile("page/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
