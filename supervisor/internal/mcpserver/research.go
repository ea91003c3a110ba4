package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/research"
)

const researchDescription = `Check that a changed TypeScript or JavaScript function equals the old one on every input of a finite domain.
Use it after refactoring a small pure function. It cannot judge one that does I/O or reads the clock, and says so.

Usually one call is enough: action "prove" with path, function and domains. Add proposalId to check a proposal's applied patch
instead of the workspace. Read proof.result: only "pass" means equal, and only inside the domain. "fail" comes with the input
and both results. Give the returned researchId to prepare-landing to land only while the proof holds.

Step by step: start with "declare-contract", and then send each result's "next" unchanged until there is none. That leads through
context, program, function-check, research-update and research-verify to research-get. To compare with real Node.js too, call
"record" after "program"; only that runs native code, and it needs the person's approval.
You cannot close an obligation: its status is worked out from receipts at each read. research-get reads the newest 8,
research-audit all of them, and research-verification one in full.

Properties and their verifiers:`

func (s *server) addResearchTool() {
	if !s.session.Config.Research.Enabled {
		return
	}
	description := researchDescription
	for _, rule := range research.Catalogue {
		description += "\n- " + rule.Property + " (" + rule.Verifier + "): " + rule.Claim
	}
	addTool(s, tool[research.Request]{
		name: "repo_atlas_research", title: "Prove a function unchanged", description: description,
		refine: func(schema *jsonschema.Schema) {
			oneOf(schema.Properties["action"], research.Actions()...)
			oneOf(schema.Properties["operation"], research.Operations()...)
			schema.Properties["inputs"].Items = &jsonschema.Schema{Description: "one call's arguments"}
		},
		run: s.research,
	})
}

func (s *server) research(ctx context.Context, request research.Request) (reply, error) {
	found, err := s.session.Research.Do(ctx, request)
	if gate.IsPending(err) || err != nil && found.Position == nil {
		return reply{}, err
	}
	answer := reply{value: found, text: found.Text()}
	if err != nil {
		answer.refusal = refusal.From(err)
	}
	if found.Next == nil {
		return answer, nil
	}
	encoded, err := json.Marshal(found.Next)
	if err == nil {
		err = json.Unmarshal(encoded, &answer.next)
	}
	return answer, err
}
