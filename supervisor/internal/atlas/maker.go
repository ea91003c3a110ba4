package atlas

import (
	"context"
	"errors"
	"path"
	"slices"
	"sync"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/shared/launch"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	// Manifests lead to settings, and those to routes: each step is one more round.
	maxSurveyRounds = 5
	maxSurveyBytes  = 32 << 20
	surveyPatience  = 30 * time.Second
)

// A Maker draws one session's atlases. It asks for a new survey only when the list of files, or a
// file that the last survey read, has changed.
type Maker struct {
	host *plugins.Host

	mu     sync.Mutex
	latest *facts
}

// NewMaker starts no plugin yet.
func NewMaker(host *plugins.Host) *Maker { return &Maker{host: host} }

// facts are a checked survey, with what it was made from.
type facts struct {
	*surveyv1.SurveyResponse
	// failure says why there was no survey, or only part of one.
	failure string

	paths       []string
	roles       []snapshot.Role
	read        map[string][32]byte
	handedBytes int
}

// Draw fails only if the plugin cannot be started. A survey that goes wrong becomes a limitation.
func (m *Maker) Draw(ctx context.Context, snap *snapshot.Snapshot) (*Atlas, error) {
	var totals Totals
	var beside sync.WaitGroup
	beside.Go(func() { snap.Centrality() })
	beside.Go(func() { totals = totalsOf(snap) })
	defer beside.Wait()

	m.mu.Lock()
	found := m.latest
	m.mu.Unlock()
	if !found.holdFor(snap) {
		var err error
		if found, err = m.survey(ctx, snap, found); err != nil {
			return nil, err
		}
	}
	drawn := draw(snap, found)
	beside.Wait()
	drawn.snapshotTotals = totals
	return drawn, nil
}

func (f *facts) manifestProblems() (problems []snapshot.ManifestProblem) {
	for _, problem := range f.Problems {
		problems = append(problems, snapshot.ManifestProblem{Path: problem.Place.Path, Reason: problem.Text})
	}
	return problems
}

func (f *facts) holdFor(snap *snapshot.Snapshot) bool {
	if f == nil || len(f.paths) != len(snap.Files) {
		return false
	}
	for i, file := range snap.Files {
		if file.Path != f.paths[i] || file.Role != f.roles[i] {
			return false
		}
	}
	for name, sum := range f.read {
		if snap.File(name).SHA256 != sum {
			return false
		}
	}
	return true
}

func (m *Maker) survey(ctx context.Context, snap *snapshot.Snapshot, earlier *facts) (*facts, error) {
	found, err := m.ask(ctx, snap, earlier)
	if launch.Crashed(err) {
		found, err = m.ask(ctx, snap, earlier)
	}
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.latest = found
		return found, nil
	}
	refused := refusal.From(err)
	if ctx.Err() == nil && refused.Exit == refusal.ExitUnavailable && !launch.Crashed(err) {
		return nil, err
	}
	return &facts{SurveyResponse: &surveyv1.SurveyResponse{}, failure: refused.Reason}, nil
}

func (m *Maker) ask(ctx context.Context, snap *snapshot.Snapshot, earlier *facts) (*facts, error) {
	process, err := m.host.Resident(ctx, capability.AST, capability.None)
	if err != nil {
		return nil, err
	}
	defer time.AfterFunc(surveyPatience, process.Stop).Stop()

	found, request := newRequest(snap)
	if earlier != nil { // what it read last time it will want again
		for name := range earlier.read {
			found.hand(request, snap.File(name))
		}
	}
	for range maxSurveyRounds {
		if found.SurveyResponse, err = surveyv1.NewSurveyServiceClient(process.Conn).Survey(ctx, request); err != nil {
			return nil, errors.Join(ctx.Err(), process.Explain(err))
		}
		handed := len(request.Documents)
		for _, name := range found.WantedPaths {
			found.hand(request, snap.File(name))
		}
		if len(request.Documents) == handed {
			break
		}
	}
	return found, check(found.SurveyResponse, snap)
}

func newRequest(snap *snapshot.Snapshot) (*facts, *surveyv1.SurveyRequest) {
	found, request := &facts{read: map[string][32]byte{}}, &surveyv1.SurveyRequest{}
	product, folder, folderRole := productRole(snap), "", snapshot.RoleSource
	for _, file := range snap.Files {
		found.paths, found.roles = append(found.paths, file.Path), append(found.roles, file.Role)
		// A manifest's own role is always config: it is its folder that tells whose it is.
		if file.Dir() != folder {
			folder, folderRole = file.Dir(), snapshot.RoleOf(path.Clean(file.Dir()+"/file"), "")
		}
		strayCode := file.IsCode() && slices.Contains([]snapshot.Role{snapshot.RoleTest, snapshot.RoleGenerated, snapshot.RoleExample}, file.Role)
		if folderRole == product && file.Role == product || (folderRole == snapshot.RoleSource || folderRole == product) && !strayCode {
			request.Paths = append(request.Paths, file.Path)
		} else {
			request.AsidePaths = append(request.AsidePaths, file.Path)
		}
	}
	return found, request
}

func (f *facts) hand(request *surveyv1.SurveyRequest, file *snapshot.File) {
	if file == nil {
		return
	}
	if _, handed := f.read[file.Path]; handed {
		return
	}
	f.read[file.Path] = file.SHA256
	document := &surveyv1.Document{Path: file.Path}
	if f.handedBytes += len(file.Text); f.handedBytes <= maxSurveyBytes {
		document.Text = []byte(file.Text)
	} else {
		f.failure = "they hold more text than a survey takes"
	}
	request.Documents = append(request.Documents, document)
}
