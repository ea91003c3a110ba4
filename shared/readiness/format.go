package readiness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"repoatlas/shared/refusal"
)

// A Format is a way to print a report. It serves as the value of a command-line flag.
type Format string

// The formats.
const (
	JSON   Format = "json"
	Text   Format = "text"
	GitHub Format = "github"
)

// Formats lists the names that Set accepts.
var Formats = []string{string(JSON), string(Text), string(GitHub)}

// Set accepts a format's name.
func (f *Format) Set(name string) error {
	if name = strings.ToLower(name); !slices.Contains(Formats, name) {
		return fmt.Errorf("use one of %s", strings.Join(Formats, ", "))
	}
	*f = Format(name)
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type names the value in a command's help.
func (*Format) Type() string { return strings.Join(Formats, "|") }

// Render returns the report as whole lines.
func (r Report) Render(format Format) string {
	var out strings.Builder
	switch format {
	case Text:
		r.writeText(&out)
	case GitHub:
		r.writeAnnotations(&out)
	default:
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(r) // strings and booleans always encode
	}
	return out.String()
}

func (r Report) headline() string {
	text := r.Status + ": version " + cmp.Or(r.CandidateVersion, "unknown")
	if r.Revision != "" {
		text += fmt.Sprintf(" at %.12s (%s)", r.Revision, cmp.Or(r.Branch, "detached"))
	}
	return text
}

func (r Report) writeText(out *strings.Builder) {
	fmt.Fprintf(out, "%s\n\n", r.headline())
	for _, check := range r.Checks {
		fmt.Fprintf(out, "%-8s %s: %s\n", check.Status, cmp.Or(check.Blocker, check.ID), check.Detail)
		if check.Remedy != "" {
			fmt.Fprintf(out, "         Remedy: %s\n", check.Remedy)
		}
	}
	fmt.Fprintln(out, "\nNothing was fetched, tagged or published.")
}

// GitHub's escapes for a workflow command. The text holds no line end.
var (
	escapeMessage  = strings.NewReplacer("%", "%25")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (r Report) writeAnnotations(out *strings.Builder) {
	for _, check := range r.Checks {
		switch {
		case check.Status == Blocked:
			out.WriteString(check.annotation("error"))
		case check.Remedy != "":
			out.WriteString(check.annotation("warning"))
		}
	}
	fmt.Fprintf(out, "::notice title=release-preflight::%s\n", escapeMessage.Replace(r.headline()))
}

func (c Check) annotation(level string) string {
	properties := "title=" + cmp.Or(c.Blocker, c.ID)
	if c.Path != "" {
		properties += ",file=" + escapeProperty.Replace(c.Path)
	}
	if c.Line > 0 {
		properties += fmt.Sprintf(",line=%d", c.Line)
	}
	return fmt.Sprintf("::%s %s::%s%%0ARemedy: %s\n", level, properties, escapeMessage.Replace(c.Detail), escapeMessage.Replace(c.Remedy))
}

// Inert returns a refusal that may quote the repository in a form that is safe to print.
func Inert(refused *refusal.Error) *refusal.Error {
	safe := *refused
	safe.Reason, safe.Remedy = inert(safe.Reason, maxDetailBytes), inert(safe.Remedy, maxRemedyBytes)
	return &safe
}
