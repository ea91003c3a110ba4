package lifecycle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// maxResultBytes leaves room, under 24,000, for the fields that a front end adds.
const maxResultBytes = 22_500

func encodedSize(value any) int {
	encoded, _ := json.Marshal(value)
	return len(encoded)
}

// fitted cuts free text until the result is small enough. An exported patch is never cut, nor counted.
func (r *Result) fitted() *Result {
	const most, least = 8192, 128
	size := func() int {
		counted := *r
		counted.PatchExport = nil
		return encodedSize(counted) + encodedSize(r.Refusal)
	}
	if r.Proposal == nil {
		return r
	}
	whole := *r.Proposal
	for keep := most; keep >= least && size() > maxResultBytes; keep /= 2 {
		r.Omitted = "Long text and lists were cut, and output keeps its end. The record is whole: approvals and commits use that."
		r.Verification = r.Verification.clipped(keep)
		outputKept := keep
		if r.Verification.Status != "" { // the output is there twice
			outputKept = least
		}
		r.Proposal = whole.clipped(keep, outputKept)
	}
	return r
}

func (p Proposal) clipped(keep, outputKept int) *Proposal {
	p.Intent, p.Commit.Message = clipHead(p.Intent, keep), clipHead(p.Commit.Message, keep)
	p.Targets = slices.Clone(p.Targets)
	for i := range p.Targets {
		p.Targets[i].Rationale = clipHead(p.Targets[i].Rationale, keep/8)
	}
	p.Risks, p.Patch.Repairs = clipList(p.Risks, keep/128), clipList(p.Patch.Repairs, keep/8)
	p.Patch.Verification = p.Patch.Verification.clipped(outputKept)
	return &p
}

func (v Verification) clipped(keep int) Verification {
	for _, stream := range []*string{&v.Stdout, &v.Stderr} {
		if len(*stream) > keep {
			*stream, v.OutputTruncated = strings.ToValidUTF8((*stream)[len(*stream)-keep:], ""), true
		}
	}
	return v
}

func clipHead(text string, keep int) string {
	if len(text) <= keep {
		return text
	}
	return strings.ToValidUTF8(text[:keep], "") + "…"
}

func clipList(items []string, keep int) []string {
	if len(items) <= keep {
		return items
	}
	return append(slices.Clone(items[:keep]), fmt.Sprintf("and %d more", len(items)-keep))
}
