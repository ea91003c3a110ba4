// Package javascript is the model's TypeScript and JavaScript: esbuild bundles, goja runs, and a
// fixed driver records under Node.js.
package javascript

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/plugins/verifier/internal/model/javascript/audit"
	"repoatlas/plugins/verifier/internal/model/javascript/bundle"
	"repoatlas/plugins/verifier/internal/model/javascript/realm"
	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/domain"
)

//go:embed driver.cjs
var driver []byte

const (
	driverFile  = "driver.cjs"
	recordsFile = "records.jsonl"
	endFile     = "end.json"
)

// Language implements language.Language.
type Language struct{}

// Handles implements language.Language.
func (Language) Handles(path string) bool { return bundle.Handles(path) }

// Runtime implements language.Language.
func (Language) Runtime() (names []string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/dop251/goja" || module.Path == "github.com/evanw/esbuild" {
				names = append(names, module.Path+" "+module.Version)
			}
		}
	}
	return names
}

// Derive implements language.Language.
func (Language) Derive(subject *modelv1.Subject) (*modelv1.Context, error) {
	return bundle.Derive(subject)
}

// Audit implements language.Language.
func (Language) Audit(subject *modelv1.Subject, context *modelv1.Context) (*modelv1.Counterexample, error) {
	return audit.Check(subject, context)
}

type program struct {
	// text is what the driver loads: the script, and the files that it was made of.
	text     []byte
	template *realm.Template
	// unfit says why goja cannot run it. It can be pinned all the same.
	unfit error
}

// Build implements language.Language.
func (Language) Build(subject *modelv1.Subject) (language.Program, error) {
	script, err := bundle.Build(subject)
	if err != nil {
		return nil, err
	}
	var files []*modelv1.FileHash
	for _, source := range subject.GetSources() {
		files = append(files, &modelv1.FileHash{Path: source.GetPath(), Sha256: language.Digest(source.GetText())})
	}
	slices.SortFunc(files, func(a, b *modelv1.FileHash) int { return strings.Compare(a.GetPath(), b.GetPath()) })
	listed, err := json.Marshal(files)
	built := &program{text: fmt.Appendf(nil, "({files: %s, load: %s})\n", listed, script.Loader)}
	built.template, built.unfit = realm.Compile(script)
	return built, err
}

func (p *program) SHA256() string { return language.Digest(p.text) }

func (p *program) BodySHA256() (string, error) {
	if p.unfit != nil {
		return "", p.unfit
	}
	body, err := p.template.Body()
	return language.Digest(body), err
}

func (p *program) Load(manyCalls bool) (language.Function, error) {
	if p.unfit != nil {
		return nil, p.unfit
	}
	return p.template.Load(manyCalls)
}

func (p *program) Stage(inputs [][]*domain.Value, outputs []uint32) *modelv1.StageResponse {
	positions, _ := json.Marshal(append([]uint32{}, outputs...))
	calls := fmt.Appendf(nil, "({outputs: %s, calls: [\n", positions)
	for _, arguments := range inputs {
		calls = fmt.Appendf(calls, "() => [%s],\n", strings.Join(domain.Texts(arguments), ", "))
	}
	return &modelv1.StageResponse{
		Files:  map[string][]byte{driverFile: driver, "program.js": p.text, "inputs.js": append(calls, "]})\n"...)},
		Driver: driverFile, Results: []string{recordsFile, endFile},
	}
}

// Collect implements language.Language.
func (Language) Collect(files map[string][]byte, inputs [][]*domain.Value) (native language.Native) {
	inOrder := true
	for line := range bytes.Lines(files[recordsFile]) {
		var record struct {
			Number int
			Threw  bool
			Value  string
			Memory []string
		}
		number := len(native.Observations)
		if inOrder = json.Unmarshal(line, &record) == nil && record.Number == number && number < len(inputs); !inOrder {
			break
		}
		native.Observations = append(native.Observations, language.Observe(record.Threw, record.Value, record.Memory))
	}
	var end struct {
		Records                int
		Runtime, Program, Body string
		Files                  []*modelv1.FileHash
	}
	if json.Unmarshal(files[endFile], &end) == nil {
		native.Runtime, native.ProgramSHA256, native.BodySHA256, native.Files = end.Runtime, end.Program, end.Body, end.Files
		native.Complete = inOrder && end.Records == len(inputs) && len(native.Observations) == len(inputs)
	}
	return native
}
