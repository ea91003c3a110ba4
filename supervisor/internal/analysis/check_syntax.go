package analysis

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
	"unique"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/supervisor/internal/snapshot"
)

// maxNameBytes cuts names, specifiers and reasons. Only a hostile file has longer ones.
const maxNameBytes = 1024

var parseStatuses = map[astv1.ParseState]snapshot.Status{
	astv1.ParseState_PARSE_STATE_PARSED:           snapshot.SyntaxConfirmed,
	astv1.ParseState_PARSE_STATE_RECOVERED:        snapshot.SyntaxConfirmed,
	astv1.ParseState_PARSE_STATE_BUDGET_EXHAUSTED: snapshot.BudgetExhausted,
	astv1.ParseState_PARSE_STATE_FAILED:           snapshot.ReadFailed,
}

func clipName(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	return snapshot.Clip(name, maxNameBytes)
}

func lastLine(file *snapshot.File) uint32 { return uint32(strings.Count(file.Text, "\n")) + 1 }

// checkSyntax blames the file for a reply that does not fit it, so that one odd file fails no analysis.
func (r *run) checkSyntax(file *snapshot.File, parsed *astv1.ParsedFile) *snapshot.Syntax {
	syntax := &snapshot.Syntax{ParseStatus: parseStatuses[parsed.GetState()], ParseCause: parsed.GetCause()}
	clean := parsed.GetState() == astv1.ParseState_PARSE_STATE_PARSED
	if clean {
		syntax.ParseCause = ""
	}
	if syntax.ParseStatus == "" || !clean && !validWord(syntax.ParseCause) {
		return invalidReply
	}
	if syntax.ParseStatus == snapshot.ReadFailed {
		return syntax
	}
	syntax.Parsed, syntax.PackageName, syntax.InlineTests = true, clipName(parsed.GetPackageName()), parsed.GetInlineTests()
	syntax.FirstErrorLine, syntax.MainLine = parsed.GetFirstErrorLine(), parsed.GetMainLine()
	syntax.CallCount, syntax.ComputedImportLines = parsed.GetCallCount(), parsed.GetComputedImportLines()

	lines := lastLine(file)
	beyond := func(line uint32) bool { return line > lines }
	if int64(len(parsed.GetImports())+len(parsed.GetDeclarations())) > r.config.MaxAstObservationsPerFile ||
		beyond(syntax.FirstErrorLine) || beyond(syntax.MainLine) || slices.ContainsFunc(syntax.ComputedImportLines, beyond) {
		return invalidReply
	}
	syntax.Imports = make([]snapshot.Import, len(parsed.GetImports()))
	for i, found := range parsed.GetImports() {
		if beyond(found.GetLine()) {
			return invalidReply
		}
		syntax.Imports[i] = snapshot.Import{
			Specifier: clipName(found.GetSpecifier()), Line: found.GetLine(), Column: found.GetColumn(),
			Reexport: found.GetReexport(), TypeOnly: found.GetTypeOnly(), Deferred: found.GetDeferred(),
		}
	}
	slices.SortStableFunc(syntax.Imports, func(a, b snapshot.Import) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	syntax.Declarations = make([]snapshot.Declaration, len(parsed.GetDeclarations()))
	for i, found := range parsed.GetDeclarations() {
		if beyond(found.GetLine()) || !validWord(found.GetKind()) || !validSpan(file.Text, found.GetStart(), found.GetSignatureEnd(), found.GetEnd()) {
			return invalidReply
		}
		syntax.Declarations[i] = snapshot.Declaration{
			Name: clipName(found.GetName()), Kind: unique.Make(found.GetKind()).Value(), Container: clipName(found.GetContainer()),
			Line: found.GetLine(), Column: found.GetColumn(), Exported: found.GetExported(), Local: found.GetLocal(),
			Start: found.GetStart(), SignatureEnd: found.GetSignatureEnd(), End: found.GetEnd(),
		}
	}
	return syntax
}

// validSpan wants offsets that ascend and stand between characters.
func validSpan(text string, offsets ...uint32) bool {
	return slices.IsSorted(offsets) && !slices.ContainsFunc(offsets, func(offset uint32) bool {
		return int(offset) > len(text) || int(offset) < len(text) && !utf8.RuneStart(text[offset])
	})
}

// checkLinkage returns nil for links that lead nowhere in this analysis.
func (r *run) checkLinkage(file *snapshot.File, linked *astv1.FileLinks) *snapshot.Linkage {
	linkage := &snapshot.Linkage{
		Digest: linked.GetDigest(), Unit: linked.GetUnit(), FirstAbandonedLine: linked.GetFirstAbandonedLine(),
		Links: make([]snapshot.Link, len(linked.GetImports())),
	}
	lines := lastLine(file)
	for i, found := range linked.GetImports() {
		link := &linkage.Links[i]
		*link = snapshot.Link{
			Specifier: clipName(found.GetSpecifier()), Reason: clipName(found.GetReason()),
			Line: found.GetLine(), Column: found.GetColumn(), TypeOnly: found.GetTypeOnly(), Deferred: found.GetDeferred(),
		}
		if link.Line > lines || !r.checkTarget(link, found) {
			return nil
		}
	}
	if linkage.Digest == 0 || len(linkage.Unit) > 2*snapshot.MaxPathBytes || linkage.FirstAbandonedLine > lines ||
		!r.checkReferences(linkage, linked.GetReferences(), lines) {
		return nil
	}
	return linkage
}

var linkKinds = map[astv1.LinkKind]snapshot.LinkKind{
	astv1.LinkKind_LINK_KIND_FILE:       snapshot.LinkFile,
	astv1.LinkKind_LINK_KIND_FOLDER:     snapshot.LinkFolder,
	astv1.LinkKind_LINK_KIND_REFERENCE:  snapshot.LinkReference,
	astv1.LinkKind_LINK_KIND_EXTERNAL:   snapshot.LinkExternal,
	astv1.LinkKind_LINK_KIND_STANDARD:   snapshot.LinkStandard,
	astv1.LinkKind_LINK_KIND_UNRESOLVED: snapshot.LinkUnresolved,
}

func (r *run) checkTarget(link *snapshot.Link, found *astv1.ImportLink) bool {
	switch link.Kind = linkKinds[found.GetKind()]; link.Kind {
	case snapshot.LinkFile, snapshot.LinkReference:
		target := r.byPath[found.GetTarget()]
		if target == nil {
			return false
		}
		link.Target = target.Path
	case snapshot.LinkFolder:
		link.Target = found.GetTarget()
		return len(snapshot.Under(r.files, link.Target)) > 0
	case snapshot.LinkExternal, snapshot.LinkStandard:
		link.Target = clipName(found.GetTarget())
	}
	return link.Kind != 0
}

var useKinds = [...]snapshot.UseKind{
	astv1.UseKind_USE_KIND_CALL:    snapshot.UseCall,
	astv1.UseKind_USE_KIND_MENTION: snapshot.UseMention,
	astv1.UseKind_USE_KIND_IMPORT:  snapshot.UseImport,
}

func (r *run) checkReferences(linkage *snapshot.Linkage, table *astv1.References, lines uint32) bool {
	files := make([]*snapshot.File, len(table.GetPaths()))
	for i, path := range table.GetPaths() {
		files[i] = r.byPath[path]
	}
	linkage.Targets = make([]snapshot.Target, len(table.GetTargets()))
	for i, target := range table.GetTargets() {
		if name := target.GetUnboundName(); name != "" {
			linkage.Targets[i].UnboundName = clipName(name)
			continue
		}
		at := int(target.GetPath())
		if at >= len(files) || files[at] == nil || int(target.GetDeclaration()) >= len(files[at].Declarations) {
			return false
		}
		linkage.Targets[i] = snapshot.Target{Path: files[at].Path, Declaration: target.GetDeclaration()}
	}

	count := len(table.GetUseTargets())
	if len(table.GetUseLines()) != count || len(table.GetUseColumns()) != count || len(table.GetUseKinds()) != count {
		return false
	}
	linkage.Uses = make([]snapshot.Use, count)
	for i, kind := range table.GetUseKinds() {
		use := snapshot.Use{Target: table.UseTargets[i], Line: table.UseLines[i], Column: table.UseColumns[i]}
		if int(use.Target) >= len(linkage.Targets) || use.Line > lines || kind < 1 || int(kind) >= len(useKinds) {
			return false
		}
		use.Kind = useKinds[kind]
		linkage.Uses[i] = use
	}
	return true
}
