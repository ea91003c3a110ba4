package research_test

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/domain"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/ledger"
	"repoatlas/supervisor/internal/lifecycle"
	"repoatlas/supervisor/internal/research"
	"repoatlas/supervisor/internal/research/projection"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and wins
	_ = flag.Set("rapid.checks", "12")
	_ = flag.Set("rapid.steps", "20")
	_ = flag.Set("rapid.nofailfile", "true")
}

type tester interface {
	Helper()
	Fatalf(string, ...any)
	Context() context.Context
	Cleanup(func())
}

// A world has a real ledger and a scripted verifier, which can do what the real one never would:
// pass what it failed before, or lie about its coverage. The e2e tests use the real one.
type world struct {
	tester
	*research.Service
	modelv1.ModelServiceClient
	dir, id string

	workspace string // the text of every file there
	result    string
	runs      int
	during    func() // is called in the middle of a run
	lie       func(*modelv1.VerifyResponse)
	lingers   bool
}

func newWorld(t tester) *world {
	w := &world{tester: t, workspace: "first", result: research.Pass}
	var err error
	if w.dir, err = os.MkdirTemp("/dev/shm", "research"); err != nil { // where no commit waits for a disk
		w.dir, err = os.MkdirTemp("", "research")
	}
	w.must(err)
	t.Cleanup(func() { w.Close(); _ = os.RemoveAll(w.dir) })
	w.install("version 1")
	w.restart()
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatalf("%v", err)
	}
}

func (w *world) install(verifier string) {
	w.must(os.WriteFile(filepath.Join(w.dir, "verifier"), []byte(verifier), 0o600))
}

func (w *world) restart() {
	if w.Service != nil {
		w.Close()
	}
	w.Service = research.New(research.Options{
		Ledger: ledger.At(filepath.Join(w.dir, "ledger")), Files: w, VerifierPath: filepath.Join(w.dir, "verifier"), Now: time.Now,
		StartWorker: func(context.Context) (research.Worker, error) { return w, nil },
		Candidate:   func(id string) (lifecycle.Candidate, error) { return proposal(id), nil },
	})
}

func proposal(id string) lifecycle.Candidate {
	return lifecycle.Candidate{ProposalID: id, BaseRevision: "base", Tree: "tree of " + id}
}

func filesOf(paths []string, text string) map[string]research.File {
	files := map[string]research.File{}
	for _, path := range paths {
		files[path] = research.File{Exists: text != "", Text: text}
	}
	return files
}

func (w *world) At(_ context.Context, revision string, paths []string) (string, map[string]research.File, error) {
	return "base", filesOf(paths, strings.Replace(revision, "HEAD", "base", 1)), nil
}

func (w *world) InWorkspace(_ context.Context, paths []string) (map[string]research.File, error) {
	return filesOf(paths, w.workspace), nil
}

func (w *world) Explain(err error) error { return err }
func (w *world) Stop()                   {}

func (w *world) Exited() <-chan struct{} {
	exited := make(chan struct{})
	if !w.lingers {
		close(exited)
	}
	return exited
}

func (w *world) Derive(_ context.Context, request *modelv1.DeriveRequest, _ ...grpc.CallOption) (*modelv1.DeriveResponse, error) {
	source := request.GetSubject().GetSources()[0]
	return &modelv1.DeriveResponse{Context: &modelv1.Context{
		Declarations: []*modelv1.Declaration{{Name: "f", Path: source.GetPath(), FirstLine: 1, LastLine: 1}},
		Files:        []*modelv1.FileHash{{Path: source.GetPath(), Sha256: ledger.Digest(source.GetText())}},
	}}, nil
}

func (w *world) Build(_ context.Context, request *modelv1.BuildRequest, _ ...grpc.CallOption) (*modelv1.BuildResponse, error) {
	return &modelv1.BuildResponse{ProgramSha256: ledger.Digest(request.GetSubject().GetSources()[0].GetText())}, nil
}

func (w *world) Verify(_ context.Context, request *modelv1.VerifyRequest, _ ...grpc.CallOption) (*modelv1.VerifyResponse, error) {
	if w.runs++; w.during != nil {
		during := w.during
		w.during = nil
		during()
	}
	if request.GetVerifier() == "vm-context-audit-v1" {
		return &modelv1.VerifyResponse{Result: research.Pass, Checked: 2}, nil
	}
	cases, err := domain.Parse(request.GetDomains())
	answer := &modelv1.VerifyResponse{Result: w.result, Cause: "scripted", Checked: uint32(cases.Size()), Returned: 1}
	if w.result == research.Fail {
		answer.Counterexample = &modelv1.Counterexample{Input: fmt.Sprint("x=", w.runs), Expected: strings.Repeat("<", 400), Actual: "returns 2"}
	}
	if w.lie != nil {
		w.lie(answer)
	}
	return answer, err
}

type request = research.Request

func (w *world) do(r request) research.Reply {
	w.Helper()
	reply, err := w.Do(w.Context(), r)
	w.must(err)
	return reply
}

func (w *world) refuses(code string, r request) research.Reply {
	w.Helper()
	reply, err := w.Do(w.Context(), r)
	if err == nil || refusal.From(err).Code != code || refusal.From(err).Remedy == "" {
		w.Fatalf("got %v, want the refusal %s", err, code)
	}
	return reply
}

func (w *world) get() research.Reply { return w.do(request{Action: "research-get", ResearchID: w.id}) }
func (w *world) audit() research.Reply {
	return w.do(request{Action: "research-audit", ResearchID: w.id})
}

// write names the task's present position.
func (w *world) write(r request) request {
	at := w.get().Position
	r.ResearchID, r.ExpectedTaskRevision, r.ExpectedResearchRevision, r.ScopeDigest = w.id, at.TaskRevision, at.ResearchRevision, at.ScopeDigest
	if r.Operation != "" {
		r.Action = "research-update"
	}
	return r
}

// follow sends each hint until the one that asks for an action, and returns the hints that it sent.
func (w *world) follow(next *request, until string) (sent []request) {
	w.Helper()
	for next != nil && next.Action != until {
		reply := w.do(*next)
		if sent, next = append(sent, *next), reply.Next; reply.Position != nil {
			w.id = reply.ResearchID
		}
	}
	return sent
}

const auditRow, modelRow = "obligation-1", "obligation-2"

// open makes a task with an audit obligation and a model one that depends on it, and returns the
// call that added the second.
func (w *world) open(proposalID, domain string) request {
	sent := w.follow(&request{Action: "declare-contract", Path: "f.ts", Function: "f", Domains: []string{domain}, ProposalID: proposalID}, "research-verify")
	return sent[len(sent)-1]
}

func (w *world) verifying(obligation string) request {
	evidence := "evidence-2"
	if obligation == auditRow {
		evidence = "evidence-1"
	}
	return w.write(request{Action: "research-verify", ObligationID: obligation, EvidenceID: evidence})
}

func (w *world) verify(obligation, result string) research.Reply {
	w.Helper()
	w.result = result
	return w.do(w.verifying(obligation))
}

func (w *world) expect(reply research.Reply, want ...projection.Status) {
	w.Helper()
	var got []projection.Status
	for _, row := range reply.Obligations {
		got = append(got, row.Status)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Fatalf("the statuses are %v, want %v\n%s", got, want, reply.Text())
	}
}

// tamper edits the ledger as somebody with the sqlite3 program could.
func (w *world) tamper(statement string, arguments ...any) {
	w.Helper()
	db, err := sql.Open("sqlite", filepath.Join(w.dir, "ledger"))
	w.must(err)
	defer db.Close()
	_, err = db.Exec("DROP TRIGGER IF EXISTS no_update_receipts; DROP TRIGGER IF EXISTS no_delete_receipts; DROP TRIGGER IF EXISTS no_update_reports")
	w.must(err)
	_, err = db.Exec(statement, arguments...)
	w.must(err)
}
