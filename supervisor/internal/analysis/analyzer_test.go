package analysis

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/snapshot"
)

type tree = map[string]string

func analyzerIn(t *testing.T, bin string, files tree, adjust func(*config.Config)) *Analyzer {
	t.Helper()
	settings, root := config.Default(), plugintest.Folder(t, files)
	if adjust != nil {
		adjust(&settings)
	}
	host := plugins.NewHost(bin, root, hclog.NewNullLogger())
	t.Cleanup(host.Close)
	return New(host, root, settings)
}

func realAnalyzer(t *testing.T, files tree, adjust func(*config.Config)) *Analyzer {
	t.Helper()
	return analyzerIn(t, plugintest.Build(t, capability.Reader, capability.AST), files, adjust)
}

func mustAnalyze(t *testing.T, a *Analyzer, scope ...string) *snapshot.Snapshot {
	t.Helper()
	taken, err := a.Analyze(t.Context(), scope)
	if err != nil {
		t.Fatal(err)
	}
	return taken
}

func expectEdges(t *testing.T, s *snapshot.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for edge := range s.Edges() {
		got = append(got, edge.From.Path+" -> "+edge.Link.Target)
	}
	if !slices.Equal(got, want) {
		t.Errorf("edges are %q, want %q", got, want)
	}
}

func expectRefusal(t *testing.T, err error, code string, exit refusal.Exit) {
	t.Helper()
	if err == nil || refusal.From(err).Code != code || refusal.From(err).Exit != exit {
		t.Errorf("got %v, want the refusal %s with exit %d", err, code, exit)
	}
}

func causesOf(s *snapshot.Snapshot) map[string]int {
	counts := map[string]int{}
	for _, cause := range s.Coverage.Causes {
		counts[cause.Cause] += cause.Count
	}
	return counts
}

func goModule() tree {
	return tree{
		"go.mod":  "module m\n",
		"main.go": "package main\nimport \"m/a\"\nfunc main() { a.A() }\n",
		"a/a.go":  "package a\nimport \"m/b\"\nfunc A() { b.B() }\n",
		"b/b.go":  "package b\nfunc B() {}\n",
		"c/c.go":  "package c\nfunc B() {}\n",
	}
}

// observed is all that a snapshot says of the repository, without how it came by it.
func observed(s *snapshot.Snapshot) []any {
	all := []any{s.Coverage, s.Centrality()}
	for _, file := range s.Files {
		all = append(all, file.Path, file.FileID(), file.Role, *file.Syntax, file.Links, file.Uses, file.Targets)
	}
	return all
}

func TestAnalysingAgainEqualsAColdAnalysis(t *testing.T) {
	for _, mode := range []string{config.ValidateMetadata, config.ValidateContent} {
		t.Run(mode, func(t *testing.T) {
			files := goModule()
			a := realAnalyzer(t, files, func(c *config.Config) { c.CacheValidation = mode })
			first := mustAnalyze(t, a)
			expectEdges(t, first, "a/a.go -> b", "main.go -> a")

			for _, edit := range []tree{
				{"a/a.go": "package a\nimport \"m/c\"\nfunc A() { c.B() }\n"}, // the same size
				{"c/c.go": "package c\nfunc First() {}\nfunc B() {}\n"},       // moves what an unchanged file points at
				{"go.mod": "module n\n"},
				{"go.mod": "module m\n", "d/d.go": "package d\nimport \"m/a\"\nvar D = a.A\n"},
			} {
				for path, text := range edit {
					files[path] = text
				}
				plugintest.Write(t, a.workspace, edit)
				if again, cold := mustAnalyze(t, a), mustAnalyze(t, realAnalyzer(t, files, nil)); !reflect.DeepEqual(observed(again), observed(cold)) {
					t.Errorf("after %v:\n%+v\nbut cold:\n%+v", edit, observed(again), observed(cold))
				}
			}
			expectEdges(t, first, "a/a.go -> b", "main.go -> a")
		})
	}
}

func TestIncrementalSummary(t *testing.T) {
	a := realAnalyzer(t, goModule(), func(c *config.Config) { c.CacheValidation = config.ValidateContent })
	before := mustAnalyze(t, a)
	if got := before.Incremental; got.Mode != "full" || got.NewCount != 5 || got.ReusedCount != 0 {
		t.Errorf("first summary: %+v", got)
	}
	plugintest.Write(t, a.workspace, tree{"b/b.go": "package b\n", "new.md": "", ".env": ""})
	if err := os.Remove(filepath.Join(a.workspace, "c/c.go")); err != nil {
		t.Fatal(err)
	}
	after := mustAnalyze(t, a)
	got := after.Incremental
	if fmt.Sprint(got.Mode, got.Reused, got.Invalidated, got.New, got.Uncovered, got.RereadCount) != "incremental[a/a.go go.mod main.go] [b/b.go c/c.go] [new.md] [.env] 4" {
		t.Errorf("second summary: %+v", got)
	}
	if file := after.File("main.go"); file.Syntax != before.File("main.go").Syntax || file.Validation != snapshot.ContentChecked {
		t.Errorf("an unchanged file was parsed again, or is %s", file.Validation)
	}
}

func TestStampsSpareTheRead(t *testing.T) {
	a := realAnalyzer(t, goModule(), nil)
	// A file that was written within the clock's tick of being read is read again, for a while.
	for began := time.Now(); mustAnalyze(t, a).File("main.go").Validation != snapshot.MetadataReused; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("the stamp was never trusted")
		}
	}
	expectEdges(t, mustAnalyze(t, a), "a/a.go -> b", "main.go -> a")
}

func TestScope(t *testing.T) {
	a := realAnalyzer(t, goModule(), nil)
	mustAnalyze(t, a)
	narrow := mustAnalyze(t, a, "./a/", filepath.Join(a.workspace, "b"))
	expectEdges(t, narrow, "a/a.go -> b")
	if !slices.Equal(narrow.Incremental.Uncovered, []string{"c/c.go", "main.go"}) {
		t.Errorf("uncovered: %v", narrow.Incremental.Uncovered)
	}
	for _, outside := range []string{"..", "a/../b", "/etc"} {
		_, err := a.Analyze(t.Context(), []string{outside})
		expectRefusal(t, err, "path-outside-workspace", refusal.ExitBadInput)
	}
	if _, err := a.Analyze(t.Context(), []string{"absent"}); err == nil || refusal.From(err).Exit != refusal.ExitBadInput {
		t.Errorf("a missing scope gave %v", err)
	}
	if latest, _ := a.Latest(); latest != narrow {
		t.Error("a refusal displaced the latest snapshot")
	}
}

func TestBudgets(t *testing.T) {
	for _, test := range []struct {
		budget string
		adjust func(*config.Config)
		parsed int
	}{
		{"maxAstFiles", func(c *config.Config) { c.MaxAstFiles = 1 }, 1},
		{"maxActions", func(c *config.Config) { c.MaxActions = 1 }, 0},
		{"maxActions", func(c *config.Config) { c.MaxActions = 2 }, 4},
		{"maxCandidateFiles", func(c *config.Config) { c.MaxCandidateFiles = 2 }, 1},
		{"maxAstObservationsPerFile", func(c *config.Config) { c.MaxAstObservationsPerFile = 1 }, 4},
		{"maxAstTokensPerFile", func(c *config.Config) { c.MaxAstTokensPerFile = 3 }, 4},
	} {
		a := realAnalyzer(t, goModule(), test.adjust)
		first, second := mustAnalyze(t, a), mustAnalyze(t, a)
		if got := first.Coverage; got.Complete || !slices.Equal(got.ExhaustedBudgets, []string{test.budget}) || got.FilesParsed != test.parsed {
			t.Errorf("%s: %+v", test.budget, got)
		}
		if test.parsed == 1 && !first.File("main.go").Parsed {
			t.Errorf("%s: the entry point did not come first", test.budget)
		}
		if !reflect.DeepEqual(observed(first), observed(second)) {
			t.Errorf("%s: the cache changed what the budget let through", test.budget)
		}
	}
}

func TestAMissingPluginIsRefusedEvenForAnEmptyFolder(t *testing.T) {
	for missing, present := range map[capability.Plugin]capability.Plugin{capability.Reader: capability.AST, capability.AST: capability.Reader} {
		a := analyzerIn(t, installation(t, present), nil, nil)
		_, err := a.Analyze(t.Context(), nil)
		expectRefusal(t, err, "plugin-missing", refusal.ExitUnavailable)
		if !strings.Contains(fmt.Sprint(err), missing.Binary()) {
			t.Errorf("%v does not name %s", err, missing)
		}
		_, err = a.Latest()
		expectRefusal(t, err, "no-analysis", refusal.ExitNegative)
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	a := realAnalyzer(t, goModule(), nil)
	var calls sync.WaitGroup
	for range 6 {
		calls.Go(func() {
			taken, err := a.Analyze(t.Context(), nil)
			if err != nil {
				t.Error(err)
				return
			}
			expectEdges(t, taken, "a/a.go -> b", "main.go -> a")
		})
	}
	calls.Wait()
}

// A sourceFunc wraps or replaces the reader.
type sourceFunc func(context.Context, *readerv1.ScanRequest, func(*readerv1.ScanResponse) error) error

func (f sourceFunc) Scan(ctx context.Context, request *readerv1.ScanRequest, deliver func(*readerv1.ScanResponse) error) error {
	return f(ctx, request, deliver)
}

func TestCancellationIsMarkedAndLosesNothing(t *testing.T) {
	a := realAnalyzer(t, goModule(), nil)
	reader := a.source
	interrupt := func() *snapshot.Snapshot {
		ctx, cancel := context.WithCancel(t.Context())
		defer func() { a.source = reader }()
		a.source = sourceFunc(func(ctx context.Context, request *readerv1.ScanRequest, deliver func(*readerv1.ScanResponse) error) error {
			defer cancel()
			return reader.Scan(ctx, request, deliver)
		})
		taken, err := a.Analyze(ctx, nil)
		if err != nil || !taken.Coverage.Interrupted || taken.Coverage.Complete || len(taken.Files) != 5 {
			t.Fatalf("got %+v, %v", taken, err)
		}
		return taken
	}
	if partial := interrupt(); a.latest.Load() != partial {
		t.Error("the only analysis was not kept")
	}
	whole := mustAnalyze(t, a)
	expectEdges(t, whole, "a/a.go -> b", "main.go -> a")
	if interrupt(); a.latest.Load() != whole {
		t.Error("an interrupted analysis displaced a whole one")
	}
}
