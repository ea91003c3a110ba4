package e2e

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/mcpserver"
	"repoatlas/supervisor/internal/session"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	soakRounds  = 8
	soakModules = 40
	// A leak of 600 bytes a call, or of a snapshot in every few analyses, would exceed this.
	soakHeapSlack = 1 << 20
	soakSettings  = `
research: {enabled: true}
controlledActions:
  enabled: true
  recipes:
    - {id: has-two, command: grep, args: [two, a.ts]}
    - {id: quick, command: "true"}
    - {id: lingers, command: sleep, args: ["0.2"]}
`
)

// A soak has its server in this process, so that goroutines and the heap can be counted.
type soak struct {
	*host
	root, temporary string
	edits           atomic.Int64
	calls           atomic.Int64
	cancelled       atomic.Int64
	killed          int
}

func TestTwoThousandCallsWithCancellationsAndKillsLeakNothing(t *testing.T) {
	plugintest.NeedSandbox(t)
	s, bin := newSoak(t)
	beforeServing := s.leastHeld()
	beforeServing.goroutines++ // the one that starts every plugin lasts as long as the process
	stop := s.serve(bin)

	var warm holdings
	for round := range soakRounds {
		proposal := s.proposeChange("two").until("verify-patch")
		s.storm(uint64(round), proposal.last.str("proposal.proposalId"))
		s.checkRecovered(proposal)
		if round == 0 {
			warm = s.leastHeld()
		}
	}
	s.awaitAtMost("after the last round", warm, warm.heap+soakHeapSlack)
	stop()
	s.awaitAtMost("after the server's end", beforeServing, warm.heap+soakHeapSlack)

	t.Logf("%d calls in storms, %d cancelled, %d plugins killed; after the first round %+v", s.calls.Load(), s.cancelled.Load(), s.killed, warm)
	if s.calls.Load() < 2000 || s.cancelled.Load() == 0 || s.killed < soakRounds {
		t.Error("the storms were too mild to show anything")
	}
}

func newSoak(t *testing.T) (s *soak, bin string) {
	files := map[string]string{"a.ts": "// one\n", "f.ts": "export function f(x) { return x * 2 }\n"}
	for i := range soakModules {
		files[fmt.Sprintf("m%d.ts", i)] = soakModule(i, 0)
	}
	bin = plugintest.Build(t, capability.Reader, capability.AST, capability.GitLifecycle, capability.Verifier)
	s = &soak{host: &host{t: t, approve: func(string) bool { return true }}, root: plugintest.Repository(t, files)}
	plugintest.Write(t, s.root, map[string]string{"f.ts": "export function f(x) { return x + x }\n"})
	t.Setenv("HOME", plugintest.Folder(t, nil))
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")

	var err error
	if s.temporary, err = os.MkdirTemp("/tmp", "soak"); err != nil { // short enough for sockets
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(s.temporary) })
	t.Setenv("TMPDIR", s.temporary)
	return s, bin
}

func soakModule(i int, version int64) string {
	return fmt.Sprintf("import { step%[2]d } from './m%[2]d'\nexport function step%[1]d() { return step%[2]d() }\nexport const version%[3]d = 1\n%[4]s",
		i, (i+1)%soakModules, version, strings.Repeat("// Some text, so that a kept snapshot shows in the heap.\n", 200))
}

func (s *soak) serve(bin string) (stop func()) {
	settings, err := config.Parse("the test", []byte(soakSettings), "")
	if err != nil {
		s.t.Fatal(err)
	}
	served, err := session.Open(session.Options{Dir: s.root, BinDir: bin, Config: settings, Logger: hclog.NewNullLogger()})
	if err != nil {
		s.t.Fatal(err)
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() {
		defer served.Close()
		_ = mcpserver.Serve(s.t.Context(), served, mcpserver.Options{Goal: "soak"}, serverIn, serverOut)
	})
	s.t.Cleanup(serving.Wait)
	client := mcp.NewClient(&mcp.Implementation{Name: "soak", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: s.elicit})
	transport := &mcp.IOTransport{Reader: clientIn, Writer: clientOut}
	if s.session, err = client.Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: olderRevision}); err != nil {
		s.t.Fatal(err)
	}
	return func() {
		_ = s.session.Close()
		serving.Wait()
	}
}

// storm makes calls of every kind at once. It cancels a third, and kills a plugin during some others.
func (s *soak) storm(seed uint64, proposalID string) {
	module := func(r *rand.Rand) string { return fmt.Sprintf("m%d.ts", r.IntN(soakModules)) }
	always := func(arguments object) func(*rand.Rand) object { return func(*rand.Rand) object { return arguments } }
	kinds := []struct {
		tool      string
		count     int
		patience  time.Duration // a cancellation or a kill comes within this time
		arguments func(*rand.Rand) object
	}{
		{"analyze", 24, 20 * time.Millisecond, func(r *rand.Rand) object { s.edit(r.IntN(soakModules)); return object{"start": "direct"} }},
		{"controlled_action", 3, 200 * time.Millisecond, always(object{"recipeId": "quick"})},
		{"controlled_action", 2, 400 * time.Millisecond, always(object{"recipeId": "lingers"})},
		{"research", 3, 300 * time.Millisecond, always(soakProof)},
		{"change_proposal", 3, 100 * time.Millisecond, always(object{"action": "inspect-release", "proposalId": proposalID})},
		{"change_proposal", 16, time.Millisecond, always(object{"action": "history", "proposalId": proposalID})},
		{"search", 50, time.Millisecond, func(r *rand.Rand) object { return object{"query": "step" + strconv.Itoa(r.IntN(99))} }},
		{"lookup", 50, time.Millisecond, func(r *rand.Rand) object { return object{"path": module(r)} }},
		{"impact", 50, time.Millisecond, func(r *rand.Rand) object { return object{"targets": []string{module(r)}, "limit": 5} }},
		{"map", 50, time.Millisecond, func(r *rand.Rand) object { return object{"focus": []string{module(r)}, "tokens": 300} }},
	}
	var callers sync.WaitGroup
	var killing sync.Mutex
	for i, kind := range kinds {
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		callers.Go(func() {
			for n := range kind.count {
				ctx, cancel := context.WithCancel(s.t.Context())
				delay, victim := time.Duration(random.Int64N(int64(kind.patience))), random.Int()
				switch turn := n + int(seed); {
				case turn%3 == 0:
					time.AfterFunc(delay, cancel)
				case turn%4 == 0 && kind.patience > time.Millisecond:
					callers.Go(func() {
						time.Sleep(delay)
						killing.Lock()
						defer killing.Unlock()
						s.killPlugin(victim)
					})
				}
				s.try(ctx, kind.tool, kind.arguments(random))
				cancel()
			}
		})
	}
	callers.Wait()
}

var soakProof = object{"action": "prove", "path": "f.ts", "function": "f", "domains": []string{"x=0..99"}}

func (s *soak) edit(module int) {
	if err := os.WriteFile(filepath.Join(s.root, fmt.Sprintf("m%d.ts", module)), []byte(soakModule(module, s.edits.Add(1))), 0o644); err != nil {
		s.t.Error(err)
	}
}

// try accepts any answer but a broken connection, a fault of ours, or a refusal without a remedy.
func (s *soak) try(ctx context.Context, tool string, arguments object) {
	s.calls.Add(1)
	reply, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: "repo_atlas_" + tool, Arguments: arguments})
	switch {
	case ctx.Err() != nil:
		s.cancelled.Add(1)
	case err != nil:
		s.t.Errorf("%s: %v", tool, err)
	case reply.IsError:
		if fields, _ := reply.StructuredContent.(object); fields["code"] == "internal-error" || fields["code"] == "invalid-arguments" || fields["remedy"] == "" {
			s.t.Errorf("%s %v: %v", tool, arguments, fields)
		}
	}
}

// killPlugin kills one child of this process, and waits until it has been reaped.
func (s *soak) killPlugin(choice int) {
	children := ownChildren()
	if len(children) == 0 {
		return
	}
	pid := children[choice%len(children)]
	if syscall.Kill(pid, syscall.SIGKILL) == nil {
		s.killed++
	}
	for deadline := time.Now().Add(time.Minute); syscall.Kill(pid, 0) == nil && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func ownChildren() (pids []int) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range stats {
		text, _ := os.ReadFile(stat)
		if words := strings.Fields(string(text)); len(words) > 3 && words[3] == strconv.Itoa(os.Getpid()) {
			pid, _ := strconv.Atoi(words[0])
			pids = append(pids, pid)
		}
	}
	return pids
}

// checkRecovered wants every family of tools to work again.
func (s *soak) checkRecovered(proposal *changeWalk) {
	s.t.Helper()
	s.edit(0)
	var coverage snapshot.Coverage
	s.call("analyze", object{"start": "direct"}).mustSucceed().into("report.atlas.coverage", &coverage)
	// A file is blamed if the parser was killed just as it held that one alone.
	unexplained := func(cause snapshot.Cause) bool { return cause.Cause != "parser-crashed" }
	if coverage.Interrupted || coverage.FilesRead != soakModules+2 || slices.ContainsFunc(coverage.Causes, unexplained) {
		s.t.Fatalf("the analysis is incomplete: %+v", coverage)
	}
	if found := s.call("lookup", object{"name": fmt.Sprint("version", s.edits.Load())}).mustSucceed(); !strings.Contains(found.text, "m0.ts:3") {
		s.t.Fatalf("the last edit is not seen: %s", found.text)
	}
	if proved := s.call("research", soakProof).mustSucceed(); proved.str("proof.result") != "pass" {
		s.t.Fatal(proved.text)
	}
	proposal.next["verificationRecipeId"] = "has-two"
	proposal.until("prepare-landing").look("release").mustRefuse("commit-would-be-orphaned")
	proposal.look("release").mustSucceed()
	plugintest.Git(s.t, s.root, "checkout", "--", "m*.ts")
}

// holdings are what this process holds at one moment.
type holdings struct{ processes, descriptors, goroutines, temporaryFiles, heap int }

func (s *soak) held() holdings {
	descriptors, _ := os.ReadDir("/proc/self/fd")
	temporaryFiles, _ := os.ReadDir(s.temporary)
	h := holdings{processes: len(ownChildren()), descriptors: len(descriptors), goroutines: runtime.NumGoroutine(), temporaryFiles: len(temporaryFiles)}
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // a pool is emptied by the second
	runtime.ReadMemStats(&memory)
	h.heap = int(memory.HeapAlloc)
	return h
}

// leastHeld looks several times, since what a call held is let go a moment after its reply.
func (s *soak) leastHeld() holdings {
	least := s.held()
	for range 5 {
		time.Sleep(20 * time.Millisecond)
		now := s.held()
		least = holdings{
			min(least.processes, now.processes), min(least.descriptors, now.descriptors), min(least.goroutines, now.goroutines),
			min(least.temporaryFiles, now.temporaryFiles), min(least.heap, now.heap),
		}
	}
	return least
}

func (s *soak) awaitAtMost(when string, most holdings, heap int) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		now := s.held()
		if now.processes <= most.processes && now.descriptors <= most.descriptors && now.goroutines <= most.goroutines &&
			now.temporaryFiles <= most.temporaryFiles && now.heap <= heap {
			s.t.Logf("%s: %+v", when, now)
			return
		}
		if time.Now().After(deadline) {
			var stacks strings.Builder
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			s.t.Fatalf("%s it holds %+v, against %+v with a heap of %d\n%s", when, now, most, heap, &stacks)
		}
	}
}
