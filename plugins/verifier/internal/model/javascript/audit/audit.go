// Package audit derives a context's files again, sharing no code with the package that made it.
//
// Where bundle links everything and cuts the result, audit compiles each pinned file alone, maps
// every use of an import back to its line, and asks whether that line is in a listed span.
package audit

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/plugins/verifier/internal/model/language"
)

type auditor struct {
	subject *modelv1.Subject
	context *modelv1.Context
	texts   map[string]string
	// parents gives the pinned files that each pinned file imports, and used those whose values a span uses.
	parents map[string][]string
	used    map[string]bool
	wanted  language.Wanted
}

// Check returns the first fault in context, or nil.
func Check(subject *modelv1.Subject, context *modelv1.Context) (*modelv1.Counterexample, error) {
	a := &auditor{subject: subject, context: context, texts: map[string]string{}, parents: map[string][]string{}, used: map[string]bool{}}
	for _, source := range subject.GetSources() {
		a.texts[source.GetPath()] = string(source.GetText())
	}
	for _, check := range []func() *modelv1.Counterexample{a.hashes, a.spans, a.missing, a.surplus} {
		if fault := check(); fault != nil {
			return fault, nil
		}
	}
	if len(a.wanted) > 0 {
		return nil, a.wanted
	}
	return nil, nil
}

func fault(about, says, found string, arguments ...any) *modelv1.Counterexample {
	return &modelv1.Counterexample{Input: about, Expected: says, Actual: fmt.Sprintf(found, arguments...)}
}

func (a *auditor) pinned(file string) bool {
	return slices.ContainsFunc(a.context.GetFiles(), func(pin *modelv1.FileHash) bool { return pin.GetPath() == file })
}

func (a *auditor) hashes() *modelv1.Counterexample {
	for _, pin := range a.context.GetFiles() {
		if actual := fmt.Sprintf("%x", sha256.Sum256([]byte(a.texts[pin.GetPath()]))); actual != pin.GetSha256() {
			return fault(pin.GetPath(), "has the hash "+pin.GetSha256(), "has the hash %s", actual)
		}
	}
	if !a.pinned(a.subject.GetPath()) || len(a.context.GetDeclarations()) == 0 {
		return fault(a.subject.GetPath(), "is not needed", "is where the function is named")
	}
	return nil
}

func (a *auditor) spans() *modelv1.Counterexample {
	for i, declaration := range a.context.GetDeclarations() {
		lines := strings.Split(a.texts[declaration.GetPath()], "\n")
		first, last := int(declaration.GetFirstLine()), int(declaration.GetLastLine())
		says := fmt.Sprintf("declares %s on lines %d-%d", declaration.GetName(), first, last)
		if !a.pinned(declaration.GetPath()) || first < 1 || last < first || last > len(lines) {
			return fault(declaration.GetPath(), says, "has no such lines among the pinned bytes")
		}
		// An export may rename the function, so another name for it in the entry will do.
		span, name := strings.Join(lines[first-1:last], "\n"), a.subject.GetFunction()
		name = name[strings.LastIndex(name, ".")+1:]
		renamed := regexp.MustCompile(`\bas\s+` + regexp.QuoteMeta(name) + `\b|\b` + regexp.QuoteMeta(name) + `\s*[:=]\s*[\w$]+\s*([,;}]|(?m:$))`).MatchString
		if i == 0 && name != "default" && !strings.Contains(span, name) && !slices.ContainsFunc(a.context.GetFiles(), func(pin *modelv1.FileHash) bool {
			return renamed(a.texts[pin.GetPath()])
		}) {
			return fault(declaration.GetPath(), says, "does not name it there")
		}
	}
	return nil
}

func (a *auditor) missing() *modelv1.Counterexample {
	for _, pin := range a.context.GetFiles() {
		file := pin.GetPath()
		for _, use := range importsOf(file, a.texts[file]) {
			needed := !use.passedOn && slices.ContainsFunc(a.context.GetDeclarations(), func(d *modelv1.Declaration) bool {
				// Several exports can share a line, and then only the key says whose the use is.
				shared := use.key != "" && use.key != d.GetName() && d.GetFirstLine() == d.GetLastLine()
				return d.GetPath() == file && int(d.GetFirstLine()) <= use.line && use.line <= int(d.GetLastLine()) && !shared
			})
			targets := targetsOf(file, use.specifier)
			if at := slices.IndexFunc(targets, a.pinned); at >= 0 {
				a.parents[file] = append(a.parents[file], targets[at])
				a.used[targets[at]] = a.used[targets[at]] || needed
				continue
			}
			for _, target := range targets {
				if _, exists := a.texts[target]; exists && needed {
					return fault(target, "is not needed", "is a missing parent: %s:%d uses it", file, use.line)
				}
				if needed && !slices.Contains(a.subject.GetAbsent(), target) {
					a.wanted = append(a.wanted, target)
				}
			}
		}
	}
	return nil
}

func (a *auditor) surplus() *modelv1.Counterexample {
	gives := func(file string) bool {
		return a.used[file] || regexp.MustCompile(`\benum\b`).MatchString(a.texts[file]) ||
			slices.ContainsFunc(a.context.GetDeclarations(), func(d *modelv1.Declaration) bool { return d.GetPath() == file })
	}
	reached := a.closure(a.subject.GetPath())
	for _, pin := range a.context.GetFiles() {
		if file := pin.GetPath(); !slices.Contains(reached, file) || !slices.ContainsFunc(a.closure(file), gives) {
			return fault(file, "is needed", "is a surplus parent: nothing that the function needs leads to it")
		}
	}
	return nil
}

func (a *auditor) closure(file string) []string {
	files := []string{file}
	for i := 0; i < len(files); i++ {
		for _, parent := range a.parents[files[i]] {
			if !slices.Contains(files, parent) {
				files = append(files, parent)
			}
		}
	}
	return files
}

// An importUse is one place where a file names another, or a value that it took from one.
type importUse struct {
	specifier string
	line      int
	passedOn  bool   // the import statement itself
	key       string // of `key: require(…)`
}

// importsOf compiles a file to CommonJS, where every use of an import is spelled import_x.name.
func importsOf(file, text string) (uses []importUse) {
	loader := api.LoaderJSX
	switch path.Ext(file) {
	case ".json":
		return nil
	case ".ts", ".mts", ".cts":
		loader = api.LoaderTS
	case ".tsx":
		loader = api.LoaderTSX
	}
	compiled := api.Transform(text, api.TransformOptions{
		Loader: loader, Format: api.FormatCommonJS, Sourcemap: api.SourceMapExternal, LogLevel: api.LogLevelSilent,
		TsconfigRaw: `{"compilerOptions":{"experimentalDecorators":true}}`,
	})
	if len(compiled.Errors) > 0 && strings.Contains(text, "await") { // CommonJS has none at the top level
		return importsOf(file, strings.ReplaceAll(text, "await", ""))
	}
	mappings, err := sourcemap.Parse("", compiled.Map)
	if err != nil {
		return nil
	}
	required := regexp.MustCompile(`(?:var (import_[\w$]+) = (?:__toESM\()?|(__reExport\([\w$]+, )|([\w$]+): )?\brequire\("([^"]+)"\)`)
	imported := regexp.MustCompile(`\bimport_[\w$]+`)
	specifiers := map[string]string{}
	for _, match := range required.FindAllStringSubmatch(string(compiled.Code), -1) {
		specifiers[match[1]] = match[4]
	}
	for i, code := range strings.Split(string(compiled.Code), "\n") {
		lineAt := func(column int) int { _, _, line, _, _ := mappings.Source(i+1, column); return line }
		statement := false
		for _, at := range required.FindAllStringSubmatchIndex(code, -1) {
			statement = at[2] >= 0 || at[4] >= 0
			uses = append(uses, importUse{specifier: code[at[8]:at[9]], line: lineAt(at[8]), passedOn: statement, key: code[max(0, at[6]):max(0, at[7])]})
		}
		for _, at := range imported.FindAllStringIndex(code, -1) {
			if specifier, known := specifiers[code[at[0]:at[1]]]; known && !statement {
				uses = append(uses, importUse{specifier: specifier, line: lineAt(at[0])})
			}
		}
	}
	return uses
}

// targetsOf lists every file that a relative specifier could mean.
func targetsOf(importer, specifier string) (files []string) {
	target := path.Join(path.Dir(importer), specifier)
	if !strings.HasPrefix(specifier, ".") || target == ".." || strings.HasPrefix(target, "../") {
		return nil
	}
	stem := regexp.MustCompile(`\.([cm]?[jt]s|[jt]sx|json)$`).ReplaceAllString(target, "")
	for extension := range strings.FieldsSeq(".ts .tsx .mts .cts .js .jsx .mjs .cjs .json") {
		files = append(files, stem+extension, path.Join(target, "index"+extension))
	}
	if stem != target {
		return append([]string{target}, files...)
	}
	return files
}
