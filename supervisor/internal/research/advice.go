package research

import "slices"

// write fills in what every write must name.
func (t *task) write(request Request) *Request {
	at := t.position()
	request.ResearchID, request.ScopeDigest = t.id, at.ScopeDigest
	request.ExpectedTaskRevision, request.ExpectedResearchRevision = at.TaskRevision, at.ResearchRevision
	if request.Operation != "" {
		request.Action = "research-update"
	}
	return &request
}

func (t *task) look() *Request { return &Request{Action: "research-get", ResearchID: t.id} }

// refused goes with the refusal of a write.
func (t *task) refused() Reply {
	if t.moved {
		return Reply{Position: t.position(), Next: t.advise(nil)}
	}
	return Reply{Position: t.position(), Next: t.look()}
}

// advise returns the call that brings the task nearer to an answer. check is the session's latest
// function-check, or nil.
func (t *task) advise(check *chain) *Request {
	if t.moved {
		return t.write(Request{Operation: "acknowledge-context"})
	}
	if next := t.adviseLinks(check); next != nil {
		return next
	}
	if t.contract == (Ref{}) {
		return nil
	}
	offered := false
	for _, rule := range Catalogue {
		linked, found := t.newestEvidence(rule.Property)
		if offered = offered || found; found && t.liveObligation(rule.Property, linked.ID) == nil {
			return t.adviseObligation(rule, linked)
		}
	}
	if !offered {
		return &Request{Action: "context", ContractRef: &t.contract}
	}
	for _, o := range t.obligations {
		tried := slices.ContainsFunc(t.links, func(l link) bool { return l.Obligation == o.ID })
		if !tried && !t.isSuperseded(o.ID) && !t.isOutdated(o.TaskRevision, o.Scope) {
			return t.adviseVerify(o)
		}
	}
	return t.look()
}

func (t *task) adviseVerify(o obligation) *Request {
	return t.write(Request{Action: "research-verify", EvidenceID: o.Evidence, ObligationID: o.ID})
}

func (t *task) adviseLinks(check *chain) *Request {
	if check == nil || check.contract.Candidate != t.candidate || t.target != "" && t.target != check.contract.target() {
		return nil
	}
	for path, hash := range check.context.Candidate.Files {
		if pinned, watched := t.pins[path]; watched && pinned != hash {
			return nil
		}
	}
	_, contextLinked := t.evidenceFor(check.contextRef)
	_, checkLinked := t.evidenceFor(check.checkRef)
	switch {
	case checkLinked && (contextLinked || t.contract != check.contractRef):
		return nil
	case t.contract != check.contractRef:
		return t.write(Request{Operation: "set-contract", ContractRef: &check.contractRef})
	case !contextLinked:
		return t.write(Request{Operation: "link-vm-context", ReportRef: &check.contextRef})
	}
	return t.write(Request{Operation: "link-verifier-evidence", ReportRef: &check.checkRef})
}

func (t *task) newestEvidence(property string) (evidence, bool) {
	for _, linked := range slices.Backward(t.evidence) {
		if scope, offers := linked.Scopes[property]; offers && !t.isOutdated(linked.TaskRevision, scope) {
			return linked, true
		}
	}
	return evidence{}, false
}

// liveObligation finds the newest for a property, on one piece of evidence or, given "", on any.
func (t *task) liveObligation(property, evidenceID string) *obligation {
	for _, o := range slices.Backward(t.obligations) {
		if o.Property == property && (evidenceID == "" || o.Evidence == evidenceID) && !t.isSuperseded(o.ID) {
			return &o
		}
	}
	return nil
}

func (t *task) adviseObligation(rule Rule, linked evidence) *Request {
	scope := linked.Scopes[rule.Property]
	next := Request{Operation: "add-obligation", Property: rule.Property, Verifier: rule.Verifier, Scope: "evidence:" + linked.ID, PropertyScope: &scope}
	if earlier := t.liveObligation(rule.Property, ""); earlier != nil && t.isOutdated(earlier.TaskRevision, earlier.Scope) {
		next.Operation, next.ObligationID = "revise-obligation", earlier.ID
	}
	for _, property := range rule.RestsOn {
		if dependency := t.liveObligation(property, ""); dependency != nil {
			next.Dependencies = append(next.Dependencies, dependency.ID)
		}
	}
	return t.write(next)
}
