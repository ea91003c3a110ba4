package main

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/astv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/plugintest"
)

func TestParsesAndLinksUnderItsGrant(t *testing.T) {
	client := astv1.NewAstServiceClient(plugintest.Start(t, capability.AST, capability.None, confine.Place{}).Conn)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	parse, err := client.Parse(t.Context())
	must(err)
	must(parse.Send(&astv1.ParseRequest{Sources: []*astv1.Source{{Path: "a.ts", Sha256: []byte("a"), Text: []byte("import './b.css'")}}}))
	// The answer comes while the stream is still open.
	parsed, err := parse.Recv()
	must(err)
	must(parse.CloseSend())

	link, err := client.Link(t.Context(), &astv1.LinkRequest{Files: []*astv1.LinkedPath{{Path: "a.ts", Sha256: []byte("a"), Parsed: true}, {Path: "b.css"}}})
	must(err)
	var linked []*astv1.FileLinks
	for reply, err := link.Recv(); !errors.Is(err, io.EOF); reply, err = link.Recv() {
		must(err)
		linked = append(linked, reply.Files...)
	}
	if got := fmt.Sprint(parsed.Files[0].State, " ", linked[0].Imports[0].Target); got != "PARSE_STATE_PARSED b.css" {
		t.Error(got)
	}
}
