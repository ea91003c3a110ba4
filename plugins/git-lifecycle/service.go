package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/gitv1"
	"repoatlas/plugins/git-lifecycle/internal/repo"
	"repoatlas/shared/confine"
)

// A service answers each call only under the grant that is meant for it.
type service struct {
	gitv1.UnimplementedGitLifecycleServiceServer
	granted confine.Granted
}

type operation[Request, Reply any] func(*repo.Repo, context.Context, Request) (Reply, error)

func (s service) open(ctx context.Context, grant capability.Grant) (*repo.Repo, error) {
	if s.granted.Capability.Grant != grant || s.granted.Rehearsal {
		return nil, fmt.Errorf("this call needs the %s grant", grant)
	}
	return repo.Open(ctx, s.granted)
}

// serve parts a doubt from a refusal, which promises that nothing changed.
func serve[Request, Reply any](
	ctx context.Context, s service, grant capability.Grant, run operation[Request, Reply], request Request,
) (reply Reply, doubt string, err error) {
	repository, err := s.open(ctx, grant)
	if err == nil {
		err = repository.RequireSHA1()
	}
	if err == nil {
		reply, err = run(repository, ctx, request)
	}
	if doubted, ok := errors.AsType[*repo.DoubtError](err); ok {
		return reply, strings.ToValidUTF8(doubted.Cause, "?"), nil
	}
	return reply, "", explained(err)
}

func inspect[Request, Reply any](ctx context.Context, s service, run operation[Request, Reply], request Request) (Reply, error) {
	reply, _, err := serve(ctx, s, capability.Inspect, run, request)
	return reply, err
}

func explained(err error) error {
	if err == nil {
		return nil
	}
	return repo.Explain(err)
}

// ChangedSince needs nothing of go-git, so it works in any object format.
func (s service) ChangedSince(ctx context.Context, request *gitv1.ChangedSinceRequest) (*gitv1.ChangedSinceResponse, error) {
	repository, err := s.open(ctx, capability.Inspect)
	if err != nil {
		return nil, explained(err)
	}
	reply, err := repository.ChangedSince(ctx, request)
	return reply, explained(err)
}

func (s service) ReadFiles(ctx context.Context, request *gitv1.ReadFilesRequest) (*gitv1.ReadFilesResponse, error) {
	return inspect(ctx, s, (*repo.Repo).ReadFiles, request)
}

func (s service) CheckTargets(ctx context.Context, request *gitv1.CheckTargetsRequest) (*gitv1.CheckTargetsResponse, error) {
	return inspect(ctx, s, (*repo.Repo).CheckTargets, request)
}

func (s service) DiscoverTargets(ctx context.Context, request *gitv1.DiscoverTargetsRequest) (*gitv1.DiscoverTargetsResponse, error) {
	return inspect(ctx, s, (*repo.Repo).DiscoverTargets, request)
}

func (s service) PreparePatch(ctx context.Context, request *gitv1.PreparePatchRequest) (*gitv1.PreparePatchResponse, error) {
	return inspect(ctx, s, (*repo.Repo).PreparePatch, request)
}

func (s service) InspectWorktree(ctx context.Context, request *gitv1.InspectWorktreeRequest) (*gitv1.InspectWorktreeResponse, error) {
	return inspect(ctx, s, (*repo.Repo).InspectWorktree, request)
}

func (s service) InspectSource(ctx context.Context, request *gitv1.InspectSourceRequest) (*gitv1.InspectSourceResponse, error) {
	return inspect(ctx, s, (*repo.Repo).InspectSource, request)
}

func (s service) CheckCommit(ctx context.Context, request *gitv1.CheckCommitRequest) (*gitv1.CheckCommitResponse, error) {
	return inspect(ctx, s, (*repo.Repo).CheckCommit, request)
}

func (s service) CheckLanding(ctx context.Context, request *gitv1.CheckLandingRequest) (*gitv1.CheckLandingResponse, error) {
	return inspect(ctx, s, (*repo.Repo).CheckLanding, request)
}

func (s service) CreateWorktree(ctx context.Context, request *gitv1.CreateWorktreeRequest) (*gitv1.CreateWorktreeResponse, error) {
	reply, doubt, err := serve(ctx, s, capability.Isolate, (*repo.Repo).CreateWorktree, request)
	if doubt != "" {
		reply = &gitv1.CreateWorktreeResponse{Doubt: doubt}
	}
	return reply, err
}

func (s service) ApplyPatch(ctx context.Context, request *gitv1.ApplyPatchRequest) (*gitv1.ApplyPatchResponse, error) {
	reply, doubt, err := serve(ctx, s, capability.Isolate, (*repo.Repo).ApplyPatch, request)
	if doubt != "" {
		reply = &gitv1.ApplyPatchResponse{Doubt: doubt}
	}
	return reply, err
}

func (s service) CreateCommit(ctx context.Context, request *gitv1.CreateCommitRequest) (*gitv1.CreateCommitResponse, error) {
	reply, doubt, err := serve(ctx, s, capability.Isolate, (*repo.Repo).CreateCommit, request)
	if doubt != "" {
		reply = &gitv1.CreateCommitResponse{Doubt: doubt}
	}
	return reply, err
}

func (s service) RemoveWorktree(ctx context.Context, request *gitv1.RemoveWorktreeRequest) (*gitv1.RemoveWorktreeResponse, error) {
	reply, doubt, err := serve(ctx, s, capability.Isolate, (*repo.Repo).RemoveWorktree, request)
	if doubt != "" {
		reply = &gitv1.RemoveWorktreeResponse{Doubt: doubt}
	}
	return reply, err
}

func (s service) Land(ctx context.Context, request *gitv1.LandRequest) (*gitv1.LandResponse, error) {
	reply, doubt, err := serve(ctx, s, capability.Land, (*repo.Repo).Land, request)
	if doubt != "" {
		reply = &gitv1.LandResponse{Doubt: doubt}
	}
	return reply, err
}
