package analysis

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/astv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
	"repoatlas/shared/plugintest"
)

// TestMain lets the test binary stand in for the AST plugin, under that plugin's real confinement.
func TestMain(m *testing.M) {
	if !pluginmain.Supervised() {
		os.Exit(m.Run())
	}
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.AST, Capabilities: []capability.Capability{{Grant: capability.None}},
		Register: func(server grpc.ServiceRegistrar, _ confine.Granted) {
			astv1.RegisterAstServiceServer(server, &unrulyParser{})
		},
	})
}

// installation returns a folder that holds only some of the real binaries.
func installation(t *testing.T, plugins ...capability.Plugin) string {
	t.Helper()
	built, bin := plugintest.Build(t, plugins...), plugintest.Folder(t, nil)
	install(t, filepath.Join(built, confine.Binary), filepath.Join(bin, confine.Binary))
	for _, plugin := range plugins {
		install(t, filepath.Join(built, plugin.Binary()), filepath.Join(bin, plugin.Binary()))
	}
	return bin
}

func install(t *testing.T, from, to string) {
	t.Helper()
	if os.Link(from, to) == nil {
		return
	}
	program, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, program, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func unrulyInstallation(t *testing.T) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	bin := installation(t, capability.Reader)
	install(t, self, filepath.Join(bin, capability.AST.Binary()))
	return bin
}

// An unrulyParser parses ".x" files, whose text is the name of a fault or the path that they import.
type unrulyParser struct {
	astv1.UnimplementedAstServiceServer
	texts sync.Map
}

func (*unrulyParser) Interests(context.Context, *astv1.InterestsRequest) (*astv1.InterestsResponse, error) {
	return &astv1.InterestsResponse{
		Languages: []*astv1.Language{{Name: "X", Extensions: []string{".x"}}}, ManifestPatterns: []string{"*.manifest"},
	}, nil
}

func (p *unrulyParser) Parse(stream astv1.AstService_ParseServer) error {
	for {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, source := range request.GetSources() {
			parsed := &astv1.ParsedFile{Path: source.GetPath(), State: astv1.ParseState_PARSE_STATE_PARSED}
			switch string(source.GetText()) {
			case "crash":
				os.Exit(1)
			case "stall":
				time.Sleep(time.Hour)
			case "stranger":
				parsed.Path = "elsewhere.x"
			case "span":
				parsed.Declarations = []*astv1.Declaration{{Name: "n", Kind: "function", Line: 1, End: 1 << 20}}
			}
			p.texts.Store(source.GetPath(), string(source.GetText()))
			if err := stream.Send(&astv1.ParseResponse{Files: []*astv1.ParsedFile{parsed}}); err != nil {
				return err
			}
		}
	}
}

func (p *unrulyParser) Link(request *astv1.LinkRequest, stream astv1.AstService_LinkServer) error {
	var linked, lacking astv1.LinkResponse
	for _, file := range request.GetFiles() {
		held, found := p.texts.Load(file.GetPath())
		text, _ := held.(string)
		links := &astv1.FileLinks{Path: file.GetPath(), Digest: 1}
		switch {
		case !file.GetParsed():
			continue
		case !found || text == "insatiable":
			lacking.MissingSources = append(lacking.MissingSources, file.GetPath())
		case text == "link-crash":
			os.Exit(1)
		case text == "index":
			links.References = &astv1.References{Paths: []string{file.GetPath()}, Targets: []*astv1.Target{{Declaration: 7}}}
		case strings.HasSuffix(text, ".x"):
			links.Imports = []*astv1.ImportLink{{Kind: astv1.LinkKind_LINK_KIND_FILE, Target: text, Specifier: text, Line: 1, Column: 1}}
		}
		linked.Files = append(linked.Files, links)
	}
	if len(lacking.MissingSources) > 0 {
		return stream.Send(&lacking)
	}
	return stream.Send(&linked)
}
