package query

import (
	"slices"
	"testing"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/analysis"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/snapshot"
)

type tree = map[string]string

// analysed is what the real plugins make of some files.
func analysed(t testing.TB, files tree) *snapshot.Snapshot {
	t.Helper()
	return analysedFolder(t, plugintest.Folder(t, files))
}

func analysedFolder(t testing.TB, root string) *snapshot.Snapshot {
	t.Helper()
	host := plugins.NewHost(plugintest.Build(t, capability.Reader, capability.AST), root, hclog.NewNullLogger())
	defer host.Close()
	return must(analysis.New(host, root, config.Default()).Analyze(t.Context(), nil))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func each[T any](list []T, describe func(T) string) (described []string) {
	for _, entry := range list {
		described = append(described, describe(entry))
	}
	return described
}

func expect(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func expectRefusal(t *testing.T, err error, code string) {
	t.Helper()
	if err == nil || refusal.From(err).Code != code || refusal.From(err).Remedy == "" {
		t.Errorf("got %v, want the refusal %s", err, code)
	}
}
