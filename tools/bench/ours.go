//go:build linux && cgo

package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// roomyBudgets replaces the user's configuration, and keeps a large repository from looking fast by being cut short.
const roomyBudgets = "{maxCandidateFiles: 1000000, maxAstFiles: 1000000, maxTotalBytes: 68719476736}"

func (b *bench) configFile() string { return filepath.Join(b.scratch, "config.yaml") }

func (b *bench) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, b.repoatlas, append(args, "-C", dir, "--config", b.configFile())...)
}

// analyze runs twice: once undisturbed for the times, and once closely watched for the memory.
func (b *bench) analyze(ctx context.Context, dir string) (sample, error) {
	timed, err := measure(b.command(ctx, dir, "analyze"), 0)
	if err != nil {
		return timed, err
	}
	watched, err := measure(b.command(ctx, dir, "analyze"), 2*time.Millisecond)
	timed.memory = watched.memory
	return timed, err
}

// A listing is what an analysis says that it read.
type listing struct {
	files, parsed []string
	declared      []string // names
}

// An entry has the fields that matter here of any list in the atlas.
type entry struct {
	ID, Kind             string
	RelativePath, Status string
	ObservationCount     int
	AstObservation       struct{ Kind, Name string }
}

var notParsed = []string{"not-analyzed", "read-failed", "safety-skipped", "budget-exhausted", "interrupted"}

func (l *listing) note(list string, e entry) {
	switch {
	case list == "nodes" && e.Kind != "directory" && e.Status != "safety-skipped":
		l.files = append(l.files, e.ID)
	case list == "ast" && (e.ObservationCount > 0 || !slices.Contains(notParsed, e.Status)):
		l.parsed = append(l.parsed, e.RelativePath)
	case list == "evidence" && (e.AstObservation.Kind == "function" || e.AstObservation.Kind == "class") && e.AstObservation.Name != "":
		l.declared = append(l.declared, e.AstObservation.Name)
	}
}

func (b *bench) list(ctx context.Context, dir string) (l listing, err error) {
	atlas, err := os.CreateTemp(b.scratch, "atlas")
	if err != nil {
		return l, err
	}
	defer os.Remove(atlas.Name())
	defer atlas.Close()
	command := b.command(ctx, dir, "analyze", "--format", "json")
	command.Stdout = atlas
	if _, err := measure(command, 0); err != nil {
		return l, err
	}
	if _, err := atlas.Seek(0, 0); err != nil {
		return l, err
	}
	if err := l.read(json.NewDecoder(atlas)); err != nil {
		return l, err
	}
	if len(l.parsed) == 0 {
		return l, errors.New("it has no file that RepoAtlas parses")
	}
	return l, nil
}

// read takes the lists entry by entry, since an atlas can be larger than is wise to hold.
func (l *listing) read(decoder *json.Decoder) error {
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); key != "nodes" && key != "ast" && key != "evidence" {
			err = errors.Join(err, decoder.Decode(new(json.RawMessage)))
			continue
		}
		for _, err = decoder.Token(); err == nil && decoder.More(); {
			var e entry
			err = decoder.Decode(&e)
			l.note(key.(string), e)
		}
		if err == nil {
			_, err = decoder.Token()
		}
	}
	return err
}
