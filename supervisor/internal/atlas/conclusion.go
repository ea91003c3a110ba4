package atlas

import (
	"fmt"
	"slices"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

// A Topic is the part of a report that a conclusion belongs to.
type Topic string

// The topics.
const (
	About         Topic = "about"
	Stack         Topic = "stack"
	Entry         Topic = "entry"
	Reading       Topic = "reading"
	Workflow      Topic = "command"
	Structure     Topic = "structure"
	Cycle         Topic = "cycle"
	Configuration Topic = "configuration"
)

// A Conclusion is one claim with what it rests on.
type Conclusion struct {
	ConclusionID string          `json:"conclusionId"`
	Topic        Topic           `json:"topic"`
	Text         Phrase          `json:"text"`
	Status       snapshot.Status `json:"status"`
	EvidenceIDs  []string        `json:"evidenceIds"`
	// Path is the file or folder that an entry, a step of reading or an area is about.
	Path string `json:"path,omitempty"`
}

// About returns the conclusions of one topic, in order.
func (a *Atlas) About(topic Topic) []Conclusion {
	return slices.DeleteFunc(slices.Clone(a.Conclusions), func(c Conclusion) bool { return c.Topic != topic })
}

// Cited returns evidence that a conclusion cites.
func (a *Atlas) Cited(evidenceID string) snapshot.Evidence { return a.cited[evidenceID] }

// conclude downgrades a claim to unconfirmed if any of its evidence, an empty id, is missing.
func (d *drawing) conclude(topic Topic, status snapshot.Status, text Phrase, evidenceIDs ...string) *Conclusion {
	present := []string{}
	for _, id := range evidenceIDs {
		if id != "" && !slices.Contains(present, id) {
			present = append(present, id)
		}
	}
	if len(present) == 0 || slices.Contains(evidenceIDs, "") {
		status = snapshot.Unconfirmed
	}
	d.Conclusions = append(d.Conclusions, Conclusion{
		ConclusionID: fmt.Sprintf("%s-%d", topic, len(d.About(topic))+1), Topic: topic, Text: text, Status: status, EvidenceIDs: present,
	})
	return &d.Conclusions[len(d.Conclusions)-1]
}

func (d *drawing) cite(evidence snapshot.Evidence) string {
	d.cited[evidence.EvidenceID] = evidence
	return evidence.EvidenceID
}

// citePlace returns "" for a place that the snapshot does not have.
func (d *drawing) citePlace(place *surveyv1.Place) string {
	file := d.Snapshot.File(place.GetPath())
	if file == nil || place.GetLine() > 0 && int(place.GetLine()) > file.LineCount() {
		return ""
	}
	if place.GetLine() == 0 {
		return d.cite(d.Snapshot.FileEvidence(file))
	}
	return d.cite(d.Snapshot.LineEvidence(file, int(place.GetLine())))
}

// citeNeed quotes the import, or else the use, by which a file depends on another.
func (d *drawing) citeNeed(n need) string {
	from := d.Snapshot.Files[n.arc.From]
	if n.arc.Link >= 0 {
		return d.cite(d.Snapshot.ImportEvidence(from, &from.Links[n.arc.Link]))
	}
	return d.cite(d.Snapshot.LineEvidence(from, int(from.Uses[n.arc.Use].Line)))
}
