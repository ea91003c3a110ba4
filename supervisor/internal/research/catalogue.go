package research

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"repoatlas/shared/refusal"
)

// The properties, in the order in which one rests on another.
const (
	ContextProperty     = "vm-context-candidate-derivation-and-provenance"
	BindingProperty     = "recorded-fetch-body-source-binding"
	ModelProperty       = "fixed-owned-model-return-and-output-memory-equivalence"
	ConformanceProperty = "fixed-owned-recorded-return-and-output-conformance"
)

// A Rule is a registered verifier. No call can add or alter one.
type Rule struct {
	Property, Verifier string
	// Claim is what a pass shows.
	Claim                        string
	Premises, Exclusions, Shared []string
	// RestsOn lists the properties that an obligation for this one should depend on.
	RestsOn []string
}

const (
	enginePremise  = "goja computes what ECMAScript specifies for the operations that the model allows"
	slicePremise   = "top-level code that refers to nothing the function needs, and code behind a bare import, leave the function as it is"
	forgeryPremise = "the recorded code ran in the driver's process, and could have forged its own output"
	sharedBundler  = "the model and the recording run the same esbuild bundle, so a fault in bundling is in both"
	identityLimit  = "object identity, property attributes other than enumerability, and stack traces"
)

// Catalogue lists every verifier.
var Catalogue = []Rule{{
	Property: ContextProperty, Verifier: "vm-context-audit-v1",
	Claim:      "the context follows from the pinned bytes, with no parent missing or surplus",
	Exclusions: []string{"what the function computes"},
	Shared:     []string{"the derivation and its audit both parse with esbuild"},
}, {
	Property: BindingProperty, Verifier: "vm-recorded-source-v1",
	Claim:      "each recording is complete, and loaded this context's files and called its function",
	Premises:   []string{forgeryPremise},
	Exclusions: []string{"whether the recorded results are right"},
	Shared:     []string{sharedBundler},
	RestsOn:    []string{ContextProperty},
}, {
	Property: ModelProperty, Verifier: "vm-finite-model-v1",
	Claim:    "the base and the candidate agree on return or throw, and on output memory, for the whole domain",
	Premises: []string{enginePremise, slicePremise},
	Exclusions: []string{
		"inputs outside the domain, and parameters that it leaves to their defaults", "changes to arguments that are not output memory",
		identityLimit, "time and memory used", "native execution: this is the model alone", "the rest of the change",
	},
	Shared:  []string{"the base and the candidate are bundled by one esbuild and run by one goja", sharedBundler},
	RestsOn: []string{ContextProperty},
}, {
	Property: ConformanceProperty, Verifier: "vm-recorded-function-v1",
	Claim:      "the candidate's native results agree with the model, for the recorded inputs that lie in the domain",
	Premises:   []string{enginePremise, slicePremise, forgeryPremise},
	Exclusions: []string{"inputs that were not recorded, or lie outside the domain", "the base", identityLimit},
	Shared:     []string{sharedBundler},
	RestsOn:    []string{BindingProperty},
}}

func ruleFor(property string) (Rule, bool) {
	at := slices.IndexFunc(Catalogue, func(rule Rule) bool { return rule.Property == property })
	if at < 0 {
		return Rule{}, false
	}
	return Catalogue[at], true
}

// runtimeName changes when results stop being comparable. The executable's hash covers the versions.
const runtimeName = "repoatlas.model.v1 esbuild goja"

func (r Rule) digest() string { return digestOf(r) }

// environment leaves the executable out, so that an obligation can be verified again after an upgrade.
func (r Rule) environment() string { return digestOf([]string{r.digest(), runtimeName}) }

// An identity is the verifier's executable, frozen when it is first looked at.
type identity struct {
	path string

	mu     sync.Mutex
	frozen string
	// stamp is the file's whole status, change time included, when it last had the frozen hash.
	stamp any
}

const codeVerifierSwapped = "verifier-swapped"

// check returns the runtime digest, if the file on disk is still the frozen one.
func (i *identity) check() (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	found, stamp, err := i.look()
	if err != nil {
		return "", refusal.Unavailable("plugin-missing", fmt.Sprintf("the verifier cannot be read: %v", err), "reinstall RepoAtlas")
	}
	if i.frozen = cmp.Or(i.frozen, found); found != i.frozen {
		return "", refusal.Unavailable(codeVerifierSwapped, "the verifier's binary has changed on disk since this session first used it",
			"restart RepoAtlas, and verify again")
	}
	i.stamp = stamp
	return found, nil
}

// look hashes the file, unless the kernel shows that nothing has touched it.
func (i *identity) look() (digest string, stamp any, err error) {
	file, err := os.Open(i.path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", nil, err
	}
	if i.stamp != nil && reflect.DeepEqual(info.Sys(), i.stamp) {
		return i.frozen, i.stamp, nil
	}
	if time.Since(info.ModTime()) > 2*time.Second { // a younger file could change again within one tick of its clock
		stamp = info.Sys()
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return digestOf([]string{fmt.Sprintf("%x", hash.Sum(nil)), runtimeName}), stamp, err
}
