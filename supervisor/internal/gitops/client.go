// Package gitops is the supervisor's side of the git-lifecycle plugin. It starts one process for
// each operation, with the least grant that will do, and checks every reply before it is used.
//
// It never repeats a mutation. A mutation's error is either a *DoubtError, or proof that nothing changed.
package gitops

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
)

const (
	operationTimeout = 10 * time.Minute
	// Killing Git halfway leaves locks and half-written files, so a cancelled mutation may finish first.
	cancellationGrace = 3 * time.Second
)

// A Client belongs to one session.
type Client struct {
	host      *plugins.Host
	workspace string
	policy    *gitv1.Policy
	folder    sessionFolder
	grace     time.Duration
}

// New starts nothing and creates nothing yet.
func New(host *plugins.Host, workspace string, settings config.Config) *Client {
	return &Client{host: host, workspace: workspace, grace: cancellationGrace, policy: &gitv1.Policy{
		ExcludeDirs: settings.ExcludeDirs, SensitiveFilePatterns: settings.SensitiveFilePatterns,
	}}
}

// Close marks the session as ended. Its worktrees stay.
func (c *Client) Close() { c.folder.close() }

// A DoubtError reports that a mutation began, and that how it ended could not be proved.
type DoubtError struct {
	Cause string
	// Interrupted means that the call was cancelled.
	Interrupted bool
}

func (d *DoubtError) Error() string { return d.Cause }

// Rehearse shows that a writing grant can be enforced, in a process that can write nothing.
func (c *Client) Rehearse(ctx context.Context, grant capability.Grant) error {
	process, err := c.host.Start(ctx, capability.GitLifecycle, grant, confine.Place{Rehearsal: true})
	if err == nil {
		process.Stop()
	}
	return err
}

type service = gitv1.GitLifecycleServiceClient

// A method is one of the service's, as a method expression.
type method[Request, Reply any] func(service, context.Context, Request, ...grpc.CallOption) (Reply, error)

func (c *Client) start(ctx context.Context, grant capability.Grant) (*launch.Process, error) {
	return c.host.Start(ctx, capability.GitLifecycle, grant, confine.Place{Worktrees: c.folder.worktrees()})
}

func inspect[Request, Reply any](ctx context.Context, c *Client, call method[Request, Reply], request Request) (reply Reply, err error) {
	process, err := c.start(ctx, capability.Inspect)
	if err != nil {
		return reply, err
	}
	defer process.Stop()
	bounded, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	reply, err = call(gitv1.NewGitLifecycleServiceClient(process.Conn), bounded, request)
	if err = process.Explain(err); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = refusal.Blocked("git-timed-out", "Git did not answer in "+operationTimeout.String(), "check that `git status` works in the checkout")
	}
	return reply, err
}

func mutate[Request any, Reply interface{ GetDoubt() string }](
	ctx context.Context, c *Client, grant capability.Grant, call method[Request, Reply], request Request,
) (reply Reply, err error) {
	process, err := c.start(ctx, grant)
	if err != nil {
		return reply, err
	}
	defer process.Stop()
	if err := ctx.Err(); err != nil {
		return reply, err
	}
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), operationTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(c.grace, cancel) })()

	reply, err = call(gitv1.NewGitLifecycleServiceClient(process.Conn), lasting, request)
	switch {
	case status.Code(err) == codes.FailedPrecondition:
		return reply, process.Explain(err)
	case err != nil:
		return reply, &DoubtError{Cause: refusal.From(process.Explain(err)).Reason, Interrupted: ctx.Err() != nil}
	case reply.GetDoubt() != "":
		return reply, &DoubtError{Cause: phrase(reply.GetDoubt())}
	}
	return reply, nil
}
