package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/export"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/render"
	"repoatlas/supervisor/internal/safetext"
)

const exportAction = "export"

type exportArguments struct {
	Directory string `json:"directory" jsonschema:"A workspace-relative folder, such as \"atlas\". It is created if it is missing."`
}

type exportResult struct {
	Allowed bool     `json:"allowed"`
	Files   []string `json:"files"`
	Reason  string   `json:"reason"`
	AuditID string   `json:"auditId"`
}

func (s *server) addExportTool() {
	addTool(s, tool[exportArguments]{
		name: "repo_atlas_export", title: "Export the report",
		description: "Writes the latest analysis into a folder of the workspace as report.md, graph.mmd and atlas.json, all or none. " +
			"It asks the person for approval, and overwrites nothing. Use it only when they want the files.",
		run: s.export,
		refused: func(refused *refusal.Error) any {
			return exportResult{Files: []string{}, AuditID: s.session.Gate.Deny(exportAction, refused.Code)}
		},
	})
}

func (s *server) export(ctx context.Context, in exportArguments) (reply, error) {
	snap, err := s.session.Analysis.Latest()
	if err != nil {
		return reply{}, err
	}
	if snap.Coverage.Interrupted {
		return reply{}, refusal.Blocked("analysis-interrupted", "the only analysis was interrupted", `call repo_atlas_analyze with start "direct" again`)
	}
	target, err := export.Check(s.session.Workspace, s.session.Config, in.Directory)
	if err != nil {
		return reply{}, err
	}
	drawn, err := s.session.Atlas.Draw(ctx, snap)
	if err != nil {
		return reply{}, err
	}

	files := safetext.Line(strings.Join(target.Files(), ", "))
	auditID, err := s.session.Gate.Pass(ctx, gate.Request{
		Action: exportAction, Effect: gate.Write, WithoutGoal: true, Version: drawn.Fingerprint(),
		Question: fmt.Sprintf("Create %s in %s? Nothing is overwritten.", files, safetext.Line(s.session.Workspace)),
	})
	if gate.IsPending(err) {
		return reply{}, err
	}
	if err == nil {
		lead, _ := s.lead.Load().(render.Lead)
		err = target.Write(drawn, lead)
	}
	if err != nil {
		return reply{value: exportResult{Files: []string{}, AuditID: auditID}, text: "auditId: " + auditID, refusal: refusal.From(err)}, nil
	}
	return reply{
		value: exportResult{Allowed: true, Files: target.Files(), Reason: "the person approved the export", AuditID: auditID},
		text:  fmt.Sprintf("auditId: %s\nCreated %s", auditID, files),
	}, nil
}
