// Command references scores the lookup tool against the TypeScript compiler and go/types.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const (
	targetRecall    = 0.97
	targetPrecision = 0.97
	shownMistakes   = 15
)

// A place is one line. Two references on a line count as one.
type place struct {
	Path string `json:"sourcePath"`
	Line int    `json:"line"`
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

// A function is a declaration and the references that the compiler finds to it.
type function struct {
	place
	Name       string  `json:"name"`
	References []place `json:"references"`
}

// A truth is what a compiler says about the files that it was able to check.
type truth struct {
	Files     []string    `json:"files"`
	Functions []*function `json:"functions"`
	// Unresolved holds the names that the compiler could not follow.
	Unresolved []mention `json:"unresolved"`
}

type mention struct {
	place
	Name string `json:"name"`
}

type options struct {
	repoatlas, script string
	samples           int
	methods           bool
	names             []string
}

func main() {
	var o options
	flag.StringVar(&o.repoatlas, "repoatlas", "bin/repoatlas", "the binary to measure")
	flag.StringVar(&o.script, "script", "tools/references/typescript.js", "the script that asks the TypeScript compiler")
	flag.IntVar(&o.samples, "samples", 200, "how many exported functions to sample")
	flag.BoolVar(&o.methods, "methods", false, "sample methods, for which there is no target")
	flag.Func("name", "score the functions of this name, and no sample (may be repeated)", func(name string) error {
		o.names = append(o.names, name)
		return nil
	})
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: references [flags] DIR")
		os.Exit(2)
	}
	met, err := o.run(context.Background(), flag.Arg(0))
	if err != nil {
		fmt.Fprintln(os.Stderr, "references:", err)
		os.Exit(2)
	}
	if !met {
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context, dir string) (met bool, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return false, err
	}
	goFiles, scripts, err := parsedFiles(ctx, o.repoatlas, dir)
	if err != nil {
		return false, err
	}
	judge := "the TypeScript compiler"
	var known truth
	if len(goFiles) > len(scripts) {
		judge, known = "go/types", goTruth(dir, goFiles, o.methods)
	} else if known, err = o.typeScriptTruth(ctx, dir, scripts); err != nil {
		return false, err
	}
	sample := o.sample(known.Functions)
	if len(sample) == 0 {
		return false, errors.New("found no such function in " + dir)
	}

	server, err := serve(ctx, o.repoatlas, dir)
	if err != nil {
		return false, err
	}
	defer server.Close()
	total := newScore(known)
	for _, f := range sample {
		found, err := server.references(ctx, f)
		if err != nil {
			return false, err
		}
		total.add(f, found)
	}
	for _, mistakes := range [][]string{total.missed, total.wrong} {
		for _, mistake := range mistakes[:min(len(mistakes), shownMistakes)] {
			fmt.Println(mistake)
		}
	}
	fmt.Printf("%s: %d functions, %d references according to %s\n", filepath.Base(dir), len(sample), total.wanted, judge)
	fmt.Printf("recall %.4f (%.4f without the inferred), precision %.4f among those not inferred\n", total.recall(), total.boundRecall(), total.precision())
	if total.unjudged > 0 {
		fmt.Printf("%d more are at names that the compiler cannot follow; were they all wrong, precision would be %.4f\n",
			total.unjudged, share(total.bound, total.bound+len(total.wrong)+total.unjudged))
	}
	return o.methods || total.recall() >= targetRecall && total.precision() >= targetPrecision, nil
}

// sample is the same in every run.
func (o options) sample(functions []*function) []*function {
	slices.SortFunc(functions, func(a, b *function) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	if o.names != nil {
		return slices.DeleteFunc(functions, func(f *function) bool { return !slices.Contains(o.names, f.Name) })
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	return functions[:min(len(functions), o.samples)]
}
