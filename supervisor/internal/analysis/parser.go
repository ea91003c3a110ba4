package analysis

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/astv1"
	"repoatlas/shared/launch"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/snapshot"
)

const maxInterests = 256

// A parser is the session's AST plugin, through all its restarts.
type parser struct {
	host     *plugins.Host
	limits   *astv1.Limits
	silence  time.Duration
	patience int

	process *launch.Process
	// manifests are those that process holds.
	manifests map[*snapshot.Content]bool
}

func newParser(host *plugins.Host, limits config.Limits) *parser {
	return &parser{host: host, silence: parseSilence, patience: maxParserLosses, limits: &astv1.Limits{
		MaxTokensPerFile: limits.MaxAstTokensPerFile, MaxObservationsPerFile: limits.MaxAstObservationsPerFile,
	}}
}

// connect starts the plugin if it is not running.
func (p *parser) connect(ctx context.Context) (astv1.AstServiceClient, error) {
	process, err := p.host.Resident(ctx, capability.AST, capability.None)
	if err != nil {
		return nil, err
	}
	if process != p.process {
		p.process, p.manifests = process, map[*snapshot.Content]bool{}
	}
	return astv1.NewAstServiceClient(process.Conn), nil
}

// interests says which files the parser wants.
type interests struct {
	languages        map[string]*snapshot.Language // by extension
	manifestNames    map[string]bool
	manifestPatterns []string
}

func (p *parser) interests(ctx context.Context) (*interests, error) {
	client, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer time.AfterFunc(p.silence, p.process.Stop).Stop()
	response, err := client.Interests(ctx, &astv1.InterestsRequest{})
	if err != nil {
		return nil, explain(ctx, p.process, err)
	}
	valid := len(response.GetLanguages()) <= maxInterests && len(response.GetManifestPatterns()) <= maxInterests

	wanted := &interests{languages: map[string]*snapshot.Language{}, manifestNames: map[string]bool{}}
	for _, offered := range response.GetLanguages() {
		language := &snapshot.Language{Name: offered.GetName(), Parser: offered.GetParser()}
		valid = valid && len(language.Name) <= maxWordBytes && len(language.Parser) <= maxWordBytes
		for _, extension := range offered.GetExtensions() {
			wanted.languages[extension] = language
		}
	}
	for _, pattern := range response.GetManifestPatterns() {
		if strings.ContainsAny(pattern, `*?[\`) {
			wanted.manifestPatterns = append(wanted.manifestPatterns, pattern)
		} else {
			wanted.manifestNames[pattern] = true
		}
	}
	if !valid {
		return nil, explain(ctx, p.process, misbehaved(capability.AST, "named too many languages, or too long a one"))
	}
	return wanted, nil
}

func (i *interests) languageOf(filePath string) *snapshot.Language {
	return i.languages[path.Ext(filePath)]
}

func (i *interests) isManifest(filePath string) bool {
	name := path.Base(filePath)
	return i.manifestNames[name] || slices.ContainsFunc(i.manifestPatterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
