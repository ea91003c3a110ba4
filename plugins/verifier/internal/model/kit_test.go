package model_test

import (
	"cmp"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
	"repoatlas/shared/plugintest"
)

type files = map[string]string

// A plugin is the real verifier under the model grant.
type plugin struct {
	testing.TB
	modelv1.ModelServiceClient
	process *launch.Process
}

func start(t testing.TB) *plugin {
	process := plugintest.Start(t, capability.Verifier, capability.Model, confine.Place{Workspace: plugintest.Folder(t, nil)})
	return &plugin{t, modelv1.NewModelServiceClient(process.Conn), process}
}

func (p *plugin) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(p.process.Explain(err))
	}
}

func supply(subject *modelv1.Subject, tree files, paths []string) {
	for _, path := range paths {
		if text, found := tree[path]; found {
			subject.Sources = append(subject.Sources, &modelv1.Source{Path: path, Text: []byte(text), Redacted: strings.Contains(text, "REDACTED")})
		} else {
			subject.Absent = append(subject.Absent, path)
		}
	}
}

func (p *plugin) derive(target string, tree files) (*modelv1.Context, error) {
	path, function, _ := strings.Cut(target, "#")
	subject := &modelv1.Subject{Path: path, Function: function}
	for {
		reply, err := p.Derive(p.Context(), &modelv1.DeriveRequest{Subject: subject})
		if len(reply.GetWanted()) == 0 {
			return reply.GetContext(), p.process.Explain(err)
		}
		supply(subject, tree, reply.GetWanted())
	}
}

func pathsOf(context *modelv1.Context) (paths []string) {
	for _, file := range context.GetFiles() {
		paths = append(paths, file.GetPath())
	}
	return paths
}

// pin does what the supervisor's context and program reports do.
func (p *plugin) pin(target string, tree files) *modelv1.Side {
	p.Helper()
	context, err := p.derive(target, tree)
	p.must(err)
	path, function, _ := strings.Cut(target, "#")
	subject := &modelv1.Subject{Path: path, Function: function}
	supply(subject, tree, pathsOf(context))
	built, err := p.Build(p.Context(), &modelv1.BuildRequest{Subject: subject})
	p.must(err)
	return &modelv1.Side{Subject: subject, Context: context, ProgramSha256: built.GetProgramSha256()}
}

func (p *plugin) verify(request *modelv1.VerifyRequest) *modelv1.VerifyResponse {
	p.Helper()
	request.Verifier, request.TimeoutMs = cmp.Or(request.GetVerifier(), "vm-finite-model-v1"), cmp.Or(request.GetTimeoutMs(), 300_000)
	reply, err := p.Verify(p.Context(), request)
	p.must(err)
	return reply
}

// audit checks a side against the tree, supplying what the verifier asks for.
func (p *plugin) audit(side *modelv1.Side, tree files) *modelv1.VerifyResponse {
	p.Helper()
	subject := &modelv1.Subject{Path: side.GetSubject().GetPath(), Function: side.GetSubject().GetFunction()}
	supply(subject, tree, pathsOf(side.GetContext()))
	side = &modelv1.Side{Subject: subject, Context: side.GetContext()}
	for {
		reply := p.verify(&modelv1.VerifyRequest{Verifier: "vm-context-audit-v1", Base: side, Candidate: side})
		if len(reply.GetWantedBase()) == 0 {
			return reply
		}
		supply(subject, tree, reply.GetWantedBase())
	}
}

// one is a tree that holds f.ts#f(x) with this body.
func one(body string) files { return files{"f.ts": "export function f(x: any) { " + body + " }"} }

func summary(reply *modelv1.VerifyResponse) string {
	text := reply.GetResult() + " " + reply.GetCause() + ": " + reply.GetDetail()
	if found := reply.GetCounterexample(); found != nil {
		text += " | " + found.GetInput() + " | " + found.GetExpected() + " | " + found.GetActual()
	}
	return text
}

func expect(t testing.TB, about string, reply *modelv1.VerifyResponse, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(summary(reply), part) {
			t.Errorf("%s\n got: %s\nwant: %s", about, summary(reply), part)
		}
	}
}
