// Package language is what the verifiers need from a programming language. They know nothing else
// about it, so another language is one more implementation of Language.
package language

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/domain"
)

// A Language finds, bundles, runs and records functions. A method may fail with a Wanted, a *Stop
// or a *refusal.Error.
type Language interface {
	Handles(path string) bool
	// Runtime names the engine and the tools, with their versions.
	Runtime() []string
	// Derive lists what a function needs.
	Derive(*modelv1.Subject) (*modelv1.Context, error)
	// Audit returns the first way in which a context does not follow from the subject's sources,
	// or nil. It must share no code with Derive.
	Audit(*modelv1.Subject, *modelv1.Context) (*modelv1.Counterexample, error)
	// Build uses the subject's sources alone, and wants no more.
	Build(*modelv1.Subject) (Program, error)
	// Collect reads what the driver of Program.Stage wrote for these inputs.
	Collect(files map[string][]byte, inputs [][]*domain.Value) Native
}

// A Program is one function with all that it needs.
type Program interface {
	SHA256() string
	// BodySHA256 identifies the function as a driver does.
	BodySHA256() (string, error)
	// Load returns the function in a new realm. One that is used for many calls may pay more to be
	// guarded against what the source does not spell out.
	Load(manyCalls bool) (Function, error)
	Stage(inputs [][]*domain.Value, outputs []uint32) *modelv1.StageResponse
}

// A Function belongs to one goroutine, and is of no use after a *Stop that is Fatal.
type Function interface {
	// Call makes new arguments each time. The error is a *Stop.
	Call(arguments []*domain.Value, outputs []uint32) (Observation, error)
}

// An Observation is what one call did, spelled so that equal text means equal behaviour:
// "returns 1" or "throws …", then each output argument.
type Observation struct {
	Threw bool
	Text  string
}

// Observe puts together the spelled parts of a call.
func Observe(threw bool, value string, memory []string) Observation {
	text := "returns " + value
	if threw {
		text = "throws " + value
	}
	if len(memory) > 0 {
		text += " and leaves " + strings.Join(memory, ", ")
	}
	return Observation{Threw: threw, Text: text}
}

// Native is what a driver reported. Nothing vouches for it.
type Native struct {
	Complete                           bool
	Runtime, ProgramSHA256, BodySHA256 string
	Files                              []*modelv1.FileHash
	Observations                       []Observation
}

// The results.
const (
	Pass        = "pass"
	Fail        = "fail"
	Unknown     = "unknown"
	Unsupported = "unsupported"
	Error       = "error"
)

// A Stop says why there is no answer.
type Stop struct { //nolint:errname // it is a result more than a failure
	Result, Cause, Detail string
	// Fatal is false when other inputs may still give a counterexample.
	Fatal bool
}

func (s *Stop) Error() string { return s.Detail }

// Refuse stops at something that the model leaves out. The detail finishes a sentence about the function.
func Refuse(cause, format string, arguments ...any) *Stop {
	return &Stop{Result: Unsupported, Cause: cause, Detail: fmt.Sprintf(format, arguments...), Fatal: true}
}

// Doubt marks one input as having no reliable result.
func Doubt(cause, format string, arguments ...any) *Stop {
	return &Stop{Result: Unknown, Cause: cause, Detail: fmt.Sprintf(format, arguments...)}
}

// Wanted lists the paths that must be looked up before there can be an answer.
type Wanted []string //nolint:errname // it is a request more than a failure

func (w Wanted) Error() string { return fmt.Sprintf("%d more files are needed", len(w)) }

// Digest is the SHA-256 of text, in hexadecimal.
func Digest[Text string | []byte](text Text) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
