// Package checks asks every question of a release, and reports all that blocks it in one run.
// A question that an earlier blocker leaves without meaning is left out.
package checks

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"repoatlas/contracts/gen/preflightv1"
	"repoatlas/plugins/release-preflight/internal/checkout"
	"repoatlas/plugins/release-preflight/internal/policy"
	"repoatlas/shared/confine"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
)

// A pipe in place of a ref would otherwise stall a read for ever.
const timeLimit = 2 * time.Minute

type check = preflightv1.Check

type run struct {
	files   *checkout.Files
	history *checkout.History // nil if it cannot be read
	policy  policy.Policy
	release release
	checks  []*check
}

// Run inspects the granted repository. Unless ctx ends, its only error is a bad policy file.
func Run(ctx context.Context, granted confine.Granted) (*preflightv1.InspectResponse, error) {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	r, done := &run{}, make(chan error, 1)
	go func() { done <- r.inspect(limited, granted) }()
	select {
	case err := <-done:
		return r.reply(), err
	case <-limited.Done():
		stalled := &run{}
		stalled.checkInspection(fmt.Errorf("it gave no answer within %s", timeLimit))
		return stalled.reply(), ctx.Err()
	}
}

func (r *run) inspect(ctx context.Context, granted confine.Granted) error {
	if granted.Repository == nil {
		r.checkInspection(granted.RepositoryRefusal)
		return nil
	}
	var err error
	if r.files, err = checkout.OpenFiles(granted.Repository.Root); err != nil {
		r.checkInspection(err)
		return nil
	}
	defer r.files.Close()

	// The policy is read before Git says what it ignores, so that a private one counts too.
	start, _ := filepath.Rel(granted.Repository.Root, granted.Workspace)
	policyDir, err := r.readPolicy(start)
	if err != nil {
		return err
	}
	changed, statusErr := r.files.Status(ctx, granted)
	if r.history, err = checkout.OpenHistory(granted.Repository); err == nil {
		defer r.history.Close()
	}
	r.release = r.findRelease(start, policyDir, filepath.Base(granted.Repository.Root))

	r.checkInspection(cmp.Or(err, statusErr))
	if r.history != nil {
		r.checkHead()
	}
	if statusErr == nil {
		r.checkClean(changed)
	}
	if r.hasHead() {
		r.checkOrigin()
	}
	r.checkVersion()
	r.checkDocuments()
	r.checkChecklist()
	r.checkOpenSpec()
	r.checkSourceFirst()
	return nil
}

// readPolicy reads the nearest policy at or above start, and returns its folder, or "" if there is none.
func (r *run) readPolicy(start string) (string, error) {
	for _, dir := range upFrom(start) {
		for _, name := range policy.Names {
			found, ok := r.files.Find(path.Join(dir, name))
			if !ok {
				continue
			}
			text, err := r.files.Read(found)
			if err == nil {
				r.policy, err = policy.Parse(text, dir)
			}
			if err != nil {
				return "", refusal.BadInput("policy-invalid", clean(fmt.Sprintf("%s: %v", found, err)),
					"correct the policy, or remove the file to use the defaults")
			}
			return dir, nil
		}
	}
	return "", nil
}

// upFrom lists dir and the folders above it, up to the repository's root.
func upFrom(dir string) []string {
	dirs := []string{dir}
	for ; dir != "."; dirs = append(dirs, dir) {
		dir = path.Dir(dir)
	}
	return dirs
}

func (r *run) hasHead() bool { return r.history != nil && !r.history.Head.IsZero() }

func (r *run) pass(id, detail string) *check { return r.block(id, "", detail, "") }

func (r *run) block(id, blocker, detail, remedy string) *check {
	c := &check{Id: id, Blocker: blocker, Detail: detail, Remedy: remedy}
	r.checks = append(r.checks, c)
	return c
}

// reply is the only way out for repository text. Nothing before it cuts a string short, so that no
// secret is cut before it is redacted.
func (r *run) reply() *preflightv1.InspectResponse {
	reply := &preflightv1.InspectResponse{CandidateVersion: clean(r.release.version), Checks: r.checks}
	if r.history != nil {
		reply.Branch = clean(r.history.Branch)
	}
	if r.hasHead() {
		reply.Revision = r.history.Head.String()
	}
	for _, c := range r.checks {
		c.Detail, c.Remedy, c.Path = clean(c.Detail), clean(c.Remedy), clean(c.Path)
	}
	return reply
}

func clean(text string) string {
	const most = 4096
	text, _ = redact.Text(text)
	return strings.ToValidUTF8(text[:min(len(text), most)], "\uFFFD")
}

// some lists the first few of items.
func some(items []string, separator string) string {
	const shown = 4
	if len(items) <= shown {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:shown], separator), separator, len(items)-shown)
}

// shellWord keeps a repository from writing a command into a remedy that people will paste.
func shellWord(name string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/@+-"
	if strings.Trim(name, plain) != "" || strings.HasPrefix(name, "-") {
		return "NAME"
	}
	return name
}
