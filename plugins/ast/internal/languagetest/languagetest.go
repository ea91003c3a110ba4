// Package languagetest parses and links a small repository through the real service, and shows the
// outcome as lines that a test can compare.
package languagetest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/service"
)

// Files maps paths to contents.
type Files = map[string]string

// A Session is a service and what its caller holds.
type Session struct {
	Limits   *astv1.Limits
	Parsed   map[string]*astv1.ParsedFile
	Links    map[string]*astv1.FileLinks
	Problems []string
	// Sent lists the files whose links the last Update received.
	Sent []string

	t       testing.TB
	service *service.Service
}

// New returns a session that holds no files.
func New(t testing.TB, languages ...*language.Language) *Session {
	return &Session{t: t, service: service.New(languages...), Parsed: map[string]*astv1.ParsedFile{}, Links: map[string]*astv1.FileLinks{}}
}

// Analyze parses and links files in a new session.
func Analyze(t testing.TB, l *language.Language, files Files) *Session {
	t.Helper()
	return New(t, l).Update(files)
}

// Update links files, and sends whatever the service says it lacks.
func (s *Session) Update(files Files) *Session {
	s.t.Helper()
	request := s.linkRequest(files)
	s.Problems, s.Sent = nil, nil
	for {
		replies := &stream[astv1.LinkRequest, astv1.LinkResponse]{}
		if err := s.service.Link(request, replies); err != nil {
			s.t.Fatal(err)
		}
		var sources []*astv1.Source
		for _, reply := range replies.sent {
			s.accept(reply)
			for i, name := range slices.Concat(reply.MissingSources, reply.MissingManifests) {
				sources = append(sources, &astv1.Source{Path: name, Text: []byte(files[name]), Manifest: i >= len(reply.MissingSources)})
			}
		}
		if len(sources) == 0 {
			maps.DeleteFunc(s.Links, func(name string, _ *astv1.FileLinks) bool { _, listed := files[name]; return !listed })
			return s
		}
		s.parse(sources)
	}
}

func (s *Session) linkRequest(files Files) *astv1.LinkRequest {
	interests, _ := s.service.Interests(context.Background(), nil)
	request := &astv1.LinkRequest{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum := sha256.Sum256([]byte(files[name]))
		isSource := slices.ContainsFunc(interests.Languages, func(l *astv1.Language) bool { return slices.Contains(l.Extensions, path.Ext(name)) })
		request.Files = append(request.Files, &astv1.LinkedPath{Path: name, Sha256: sum[:], Parsed: isSource, KnownDigest: s.Links[name].GetDigest()})
	}
	return request
}

func (s *Session) accept(reply *astv1.LinkResponse) {
	for _, links := range reply.Files {
		s.Links[links.Path], s.Sent = links, append(s.Sent, links.Path)
	}
	for _, problem := range reply.Problems {
		s.Problems = append(s.Problems, problem.Path+": "+problem.Reason)
	}
}

func (s *Session) parse(sources []*astv1.Source) {
	calls := &stream[astv1.ParseRequest, astv1.ParseResponse]{due: []*astv1.ParseRequest{{Limits: s.Limits, Sources: sources}}}
	if err := s.service.Parse(calls); err != nil {
		s.t.Fatal(err)
	}
	for _, reply := range calls.sent {
		for _, file := range reply.Files {
			if file.State != astv1.ParseState_PARSE_STATE_MANIFEST {
				s.Parsed[file.Path] = file
			}
		}
	}
}

// Imports shows a file's links as "specifier -> target". All but a file or folder has its kind
// before the target, and what is unresolved has no target.
func (s *Session) Imports(file string) []string {
	var lines []string
	for _, link := range s.Links[file].GetImports() {
		kind := strings.ToLower(strings.TrimPrefix(link.Kind.String(), "LINK_KIND_")) + " "
		if link.Kind == astv1.LinkKind_LINK_KIND_FILE || link.Kind == astv1.LinkKind_LINK_KIND_FOLDER {
			kind = ""
		}
		lines = append(lines, strings.TrimSpace(link.Specifier+" -> "+kind+link.Target))
	}
	return lines
}

// Declarations shows a file's declarations as "kind Container.name", after "export" or "local".
func (s *Session) Declarations(file string) []string {
	var lines []string
	for _, d := range s.Parsed[file].GetDeclarations() {
		line := d.Kind + " " + qualified(d)
		if d.Exported {
			line = "export " + line
		} else if d.Local {
			line = "local " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// Uses shows a file's uses of one kind as "line path#Container.name", or "line ?name" if unbound.
func (s *Session) Uses(file string, kind astv1.UseKind) []string {
	var lines []string
	table := s.Links[file].GetReferences()
	for i, index := range table.GetUseTargets() {
		if table.UseKinds[i] != kind {
			continue
		}
		target := table.Targets[index]
		shown := "?" + target.UnboundName
		if target.UnboundName == "" {
			home := table.Paths[target.Path]
			shown = home + "#" + qualified(s.Parsed[home].Declarations[target.Declaration])
		}
		lines = append(lines, fmt.Sprint(table.UseLines[i], " ", shown))
	}
	return lines
}

// Calls is Uses for calls.
func (s *Session) Calls(file string) []string { return s.Uses(file, astv1.UseKind_USE_KIND_CALL) }

func qualified(d *astv1.Declaration) string { return strings.TrimPrefix(d.Container+"."+d.Name, ".") }

// Expect fails the test unless got is exactly want.
func Expect(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// A stream stands in for gRPC.
type stream[Request, Response any] struct {
	grpc.ServerStream
	due  []*Request
	sent []*Response
}

func (*stream[_, _]) Context() context.Context { return context.Background() }

func (s *stream[_, Response]) Send(response *Response) error {
	s.sent = append(s.sent, response)
	return nil
}

func (s *stream[Request, _]) Recv() (*Request, error) {
	if len(s.due) == 0 {
		return nil, io.EOF
	}
	request := s.due[0]
	s.due = s.due[1:]
	return request, nil
}

// ExpectSound fails the test if anything panicked, or could not be sent as it is.
func (s *Session) ExpectSound() {
	s.t.Helper()
	for name, links := range s.Links {
		for _, message := range []proto.Message{links, s.Parsed[name]} {
			if _, err := proto.Marshal(message); err != nil {
				s.t.Errorf("%s: %v", name, err)
			}
		}
		shown := fmt.Sprint(s.Parsed[name].GetCause(), links.Imports, s.Problems)
		if strings.Contains(shown, "parser-panicked") || strings.Contains(shown, "runtime error") {
			s.t.Errorf("%s: %s", name, shown)
		}
	}
}
