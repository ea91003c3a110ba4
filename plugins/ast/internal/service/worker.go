package service

import (
	"path"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// Only a few large files are parsed at once, so that memory does not grow with the cores.
const (
	largeFileBytes = 256 << 10
	maxLargeParses = 2
)

// A worker parses one source after another.
type worker struct {
	*Service
	parser  syntax.Parser
	builder facts.Builder
}

func (w *worker) answer(job job) *astv1.ParsedFile {
	source := job.source
	if source.Manifest {
		w.store.putManifest(source.Sha256, source.Text)
		return &astv1.ParsedFile{Path: source.Path, State: astv1.ParseState_PARSE_STATE_MANIFEST}
	}
	d, supported := w.dialects[path.Ext(source.Path)]
	if !supported {
		return describe(source.Path, failed("unsupported-language"))
	}
	key := sourceKey{hashOf(source.Sha256), d.Dialect}
	result, held := w.store.source(key)
	if !held || result.limits != job.limits {
		result = w.parse(d, source.Text, job.limits)
		result.limits = job.limits
		w.store.putSource(key, result)
	}
	return describe(source.Path, result)
}

func failed(cause string) parsed { return parsed{facts: &facts.File{}, failure: cause} }

func (w *worker) parse(d dialect, text []byte, limits limits) (result parsed) {
	if len(text) > largeFileBytes {
		w.largeParses <- struct{}{}
		defer func() { <-w.largeParses }()
	}
	defer w.parser.Release()
	defer func() {
		if recover() != nil {
			w.builder, result = facts.Builder{}, failed("parser-panicked")
		}
	}()
	tree, err := w.parser.Parse(d.Grammar, text, uint32(limits.tokens))
	if err != nil {
		return failed(err.Error())
	}
	w.builder.Begin(tree)
	d.language.Extract(tree.Root(), &w.builder)
	return parsed{facts: w.builder.Finish(limits.observations)}
}

func describe(path string, source parsed) *astv1.ParsedFile {
	f := source.facts
	file := &astv1.ParsedFile{
		Path: path, State: astv1.ParseState_PARSE_STATE_PARSED, FirstErrorLine: f.FirstErrorLine,
		Imports: describeImports(f.Imports), Declarations: describeDeclarations(f.Declarations[:f.Reported]),
		CallCount: f.Calls, ComputedImportLines: f.ComputedImportLines, MainLine: f.MainLine,
		InlineTests: f.InlineTests, PackageName: facts.Printable(f.Package),
	}
	switch {
	case source.failure != "":
		file.State, file.Cause = astv1.ParseState_PARSE_STATE_FAILED, source.failure
	case f.Exhausted != "":
		file.State, file.Cause = astv1.ParseState_PARSE_STATE_BUDGET_EXHAUSTED, f.Exhausted
	case f.FirstErrorLine != 0:
		file.State, file.Cause = astv1.ParseState_PARSE_STATE_RECOVERED, "syntax-error"
	}
	return file
}

func describeImports(imports []facts.Import) []*astv1.Import {
	var described []*astv1.Import
	var last facts.Import
	for _, imported := range imports {
		if imported.Silent || imported.Implied || imported.Position == last.Position && imported.Specifier == last.Specifier {
			continue
		}
		last = imported
		described = append(described, &astv1.Import{
			Specifier: facts.Printable(imported.Specifier), Line: imported.Line, Column: imported.Column,
			Reexport: imported.Reexport, TypeOnly: imported.TypeOnly, Deferred: imported.Deferred,
		})
	}
	return described
}

func describeDeclarations(declarations []facts.Declaration) []*astv1.Declaration {
	described := make([]*astv1.Declaration, len(declarations))
	for i := range declarations {
		d := &declarations[i]
		described[i] = &astv1.Declaration{
			Name: facts.Printable(d.Name), Kind: string(d.Kind), Container: facts.Printable(d.Container), Exported: d.Exported,
			Local: d.Local, Line: d.Line, Column: d.Column, Start: d.Start, End: d.End, SignatureEnd: d.SignatureEnd,
		}
	}
	return described
}
