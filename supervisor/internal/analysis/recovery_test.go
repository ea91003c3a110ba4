package analysis

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/snapshot"
)

func TestKilledPluginsAreReplacedWithinTheCall(t *testing.T) {
	a := realAnalyzer(t, goModule(), nil)
	mustAnalyze(t, a)
	for plugin, grant := range map[capability.Plugin]capability.Grant{capability.Reader: capability.Read, capability.AST: capability.None} {
		running, err := a.parser.host.Resident(t.Context(), plugin, grant)
		if err != nil {
			t.Fatal(err)
		}
		if process, err := os.FindProcess(running.Pid()); err != nil || process.Kill() != nil {
			t.Fatalf("could not end %s", plugin)
		}
	}
	plugintest.Write(t, a.workspace, tree{"d.go": "package main\nimport \"m/c\"\n"})
	expectEdges(t, mustAnalyze(t, a), "a/a.go -> b", "d.go -> c", "main.go -> a")
}

func TestCancellationsAndKillsLeakNothing(t *testing.T) {
	a := realAnalyzer(t, goModule(), nil)
	held := func() int {
		descriptors, _ := os.ReadDir("/proc/self/fd")
		return len(descriptors) + runtime.NumGoroutine()
	}
	mustAnalyze(t, a)
	before := held()
	for round := range 60 {
		plugintest.Write(t, a.workspace, tree{"c/c.go": fmt.Sprintf("package c\nconst N = %d\n", round)})
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(round)*100*time.Microsecond)
		var killing sync.WaitGroup
		if round%4 == 0 {
			ctx = t.Context()
			killing.Go(a.parser.process.Stop)
		}
		if _, err := a.Analyze(ctx, nil); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		cancel()
		killing.Wait()
	}
	expectEdges(t, mustAnalyze(t, a), "a/a.go -> b", "main.go -> a")
	for began := time.Now(); held() > before+4; time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Fatalf("%d goroutines and descriptors, up from %d", held(), before)
		}
	}
}

func TestAFileThatTroublesTheParserIsIsolated(t *testing.T) {
	for fault, cause := range map[string]string{
		"crash": "parser-crashed", "stall": "parser-stalled", "span": "parser-reply-invalid",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			a := analyzerIn(t, unrulyInstallation(t), tree{"a.x": "z.x", "m.x": fault, "z.x": "a.x"}, nil)
			if fault == "stall" {
				a.parser.silence = 2 * time.Second
			}
			taken := mustAnalyze(t, a)
			expectEdges(t, taken, "a.x -> z.x", "z.x -> a.x")
			if file := taken.File("m.x"); file.ParseStatus != snapshot.ReadFailed || file.ParseCause != cause || taken.Coverage.Complete {
				t.Errorf("the file is %s, %s", file.ParseStatus, file.ParseCause)
			}
			process := a.parser.process
			if again := mustAnalyze(t, a); a.parser.process != process || causesOf(again)[cause] != 1 {
				t.Error("the same bytes were tried again, or forgotten")
			}
		})
	}
}

func TestRestartsAreBounded(t *testing.T) {
	files := tree{"a.x": "a.x"}
	for i := range 6 {
		files[fmt.Sprintf("m%d.x", i)] = "crash"
	}
	a := analyzerIn(t, unrulyInstallation(t), files, nil)
	a.parser.patience = 3
	taken := mustAnalyze(t, a)
	expectEdges(t, taken, "a.x -> a.x")
	if causes := causesOf(taken); causes["parser-crashed"] != 2 || causes["parser-unstable"] != 4 {
		t.Errorf("causes: %v", causes)
	}
}

func TestTroubleWhileLinkingCostsOnlyLinks(t *testing.T) {
	for _, test := range []struct {
		path, fault, cause string
		edges              []string
	}{
		{"m.x", "link-crash", snapshot.CauseNotLinked, nil},
		{"m.x", "insatiable", snapshot.CauseNotLinked, nil},
		{"m.x", "index", "parser-reply-invalid", []string{"a.x -> a.x"}},
		{"m.x", "../outside.x", "parser-reply-invalid", []string{"a.x -> a.x"}},
		{"m.manifest", "crash", "parser-crashed", []string{"a.x -> a.x"}},
	} {
		taken := mustAnalyze(t, analyzerIn(t, unrulyInstallation(t), tree{"a.x": "a.x", test.path: test.fault}, nil))
		expectEdges(t, taken, test.edges...)
		if causesOf(taken)[test.cause] != 1 || taken.Coverage.Complete || !taken.File("a.x").Parsed {
			t.Errorf("%s: %+v", test.fault, taken.Coverage)
		}
	}
}

func TestAnAnswerForAnotherFileIsRefused(t *testing.T) {
	_, err := analyzerIn(t, unrulyInstallation(t), tree{"a.x": "stranger"}, nil).Analyze(t.Context(), nil)
	expectRefusal(t, err, codeMisbehaved, refusal.ExitUnavailable)
}

func TestAReaderThatBreaksItsContractIsRefused(t *testing.T) {
	read := func(path, text string) *readerv1.File {
		sum := sha256.Sum256([]byte(text))
		return &readerv1.File{Path: path, State: readerv1.FileState_FILE_STATE_READ, Text: []byte(text), Sha256: sum[:]}
	}
	scan := func(files ...*readerv1.File) *readerv1.ScanResponse {
		return &readerv1.ScanResponse{Files: files, Summary: &readerv1.ScanSummary{}}
	}
	a := realAnalyzer(t, nil, func(c *config.Config) { c.MaxCandidateFiles, c.MaxFileBytes = 2, 10 })
	analyze := func(response *readerv1.ScanResponse) error {
		a.source = sourceFunc(func(_ context.Context, _ *readerv1.ScanRequest, deliver func(*readerv1.ScanResponse) error) error {
			return deliver(response)
		})
		_, err := a.Analyze(t.Context(), []string{"in"})
		return err
	}
	if err := analyze(scan(read("in/a", "text"))); err != nil {
		t.Fatalf("a sound scan was refused: %v", err)
	}
	for name, response := range map[string]*readerv1.ScanResponse{
		"climbing path": scan(read("in/../../a", "")),
		"absolute path": scan(read("/in/a", "")),
		"out of scope":  scan(read("other/a", "")),
		"twice":         scan(read("in/a", ""), read("in/a", "")),
		"too many":      scan(read("in/a", ""), read("in/b", ""), read("in/c", "")),
		"too large":     scan(read("in/a", string(make([]byte, 5000)))),
		"not UTF-8":     scan(read("in/a", "\xff")),
		"wrong hash":    scan(&readerv1.File{Path: "in/a", State: readerv1.FileState_FILE_STATE_READ, Text: []byte("a")}),
		"never held":    scan(&readerv1.File{Path: "in/b", State: readerv1.FileState_FILE_STATE_METADATA_REUSED}),
		"odd cause":     scan(&readerv1.File{Path: "in/a", State: readerv1.FileState_FILE_STATE_READ_FAILED, Cause: "\x1b[2J"}),
		"no summary":    {Files: []*readerv1.File{read("in/a", "")}},
	} {
		t.Run(name, func(t *testing.T) { expectRefusal(t, analyze(response), codeMisbehaved, refusal.ExitUnavailable) })
	}
}
