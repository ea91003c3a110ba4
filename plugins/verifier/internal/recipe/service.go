//go:build linux

// Package recipe runs the one command that the verifier was started for, and reports what it did.
//
// The verifier is the first process of the sandbox, so it can end every other. Whatever it reads
// after a run was the recipe's to write, and is read only once all of those have ended.
package recipe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"

	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
	"repoatlas/shared/toolchain"
)

type service struct {
	verifierv1.UnimplementedRecipeServiceServer
	granted confine.Granted

	used      atomic.Bool
	cancelled context.Context
	cancel    context.CancelFunc
}

// Register adds the recipe service.
func Register(server grpc.ServiceRegistrar, granted confine.Granted) {
	s := &service{granted: granted}
	s.cancelled, s.cancel = context.WithCancel(context.Background())
	verifierv1.RegisterRecipeServiceServer(server, s)
}

func (s *service) Resolve(context.Context, *verifierv1.ResolveRequest) (*verifierv1.ResolveResponse, error) {
	command, err := s.command()
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Rel(s.granted.Workspace, command.Dir)
	return &verifierv1.ResolveResponse{Program: validText(command.Args[0]), Folder: validText(folder)}, err
}

func (s *service) Cancel(context.Context, *verifierv1.CancelRequest) (*verifierv1.CancelResponse, error) {
	s.cancel()
	return &verifierv1.CancelResponse{}, nil
}

func (s *service) Run(_ context.Context, request *verifierv1.RunRequest) (*verifierv1.RunResponse, error) {
	watched, running, err := s.start(request)
	if err != nil {
		cause := refusal.From(err)
		return nil, refusal.Blocked(sandbox.CodeNotStarted, cause.Reason, cause.Remedy)
	}
	response := &verifierv1.RunResponse{}
	running.wait(s.cancelled, time.Duration(request.GetTimeoutMs())*time.Millisecond, response)
	watched.report(response)
	collectScratch(request, response)
	return response, nil
}

func (s *service) start(request *verifierv1.RunRequest) (*tree, *process, error) {
	if s.granted.Rehearsal || s.used.Swap(true) {
		return nil, nil, errors.New("this verifier is a rehearsal, or has had its run")
	}
	command, err := s.command()
	if err != nil {
		return nil, nil, err
	}
	if err := writeScratch(request.GetInputs()); err != nil {
		return nil, nil, err
	}
	if name := request.GetArgumentFile(); name != "" {
		if !isInput(request, name) {
			return nil, nil, fmt.Errorf("the argument file %q is not among the inputs", name)
		}
		command.Args = append(command.Args, filepath.Join(sandbox.ScratchDir, name))
	}
	watched, err := watchTree(s.granted)
	if err != nil {
		return nil, nil, err
	}
	running, err := startProcess(command, int(request.GetMaxOutputBytes()))
	return watched, running, err
}

// command judges the program and its folder here, where links lead where they will for the recipe.
func (s *service) command() (confine.Command, error) {
	spec, program := s.granted.Recipe, s.granted.Layout.Program
	if spec == nil {
		return confine.Command{}, errors.New("this verifier was given no recipe")
	}
	dir, err := filepath.EvalSymlinks(filepath.Join(s.granted.Workspace, spec.Folder))
	inside := strings.Split(strings.TrimPrefix(dir, s.granted.Workspace), "/")
	if err != nil || !gitlocate.Within(s.granted.Workspace, dir) || !gitlocate.IsRealDir(dir) || slices.Contains(inside, ".git") {
		return confine.Command{}, refusal.BadInput("cwd-invalid", fmt.Sprintf("%.200q is not a folder inside the workspace", spec.Folder),
			"give an existing folder, relative to the workspace's root, or leave cwd out")
	}
	if err := checkProgram(program); err != nil {
		return confine.Command{}, err
	}
	resolved, _ := filepath.EvalSymlinks(program)
	return confine.Command{Granted: s.granted, Dir: dir, Args: append([]string{program}, spec.Args...)}, sandbox.RefuseShell(resolved, spec.Args)
}

func checkProgram(program string) error {
	for _, path := range []string{program, toolchain.Interpreter(program)} {
		if info, err := os.Stat(path); path == "" || err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil {
			continue
		}
		reason := fmt.Sprintf("the recipe's command %q", program)
		if path != program {
			reason = fmt.Sprintf("the interpreter %.200q of %s", path, reason)
		}
		if _, err := os.Readlink(path); err == nil {
			return refusal.BadInput(sandbox.CodeCommandMissing, reason+" is a link to something that the sandbox does not hold",
				"put the installation that it leads to on PATH, or name its folder in the recipe's readPaths")
		}
		return refusal.BadInput(sandbox.CodeCommandMissing, reason+" is missing from the sandbox, or is not executable",
			"install it; a patch is verified with tracked files and dependency folders only, so name any other folder in readPaths")
	}
	return nil
}

// validText lets a name that is not UTF-8 cross the wire.
func validText(text string) string { return strings.ToValidUTF8(text, "?") }
