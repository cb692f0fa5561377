// Package explain says why a decision came out as it did, from the input that Rego saw.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Explanation is a decision with what lay behind it.
type Explanation struct {
	// ID is empty for a decision that was not recorded.
	ID       string       `json:"id,omitempty"`
	Effect   event.Effect `json:"effect"`
	Findings []Finding    `json:"findings"`
	Context  string       `json:"context,omitempty"`

	Time    time.Time  `json:"time"`
	Session string     `json:"session"`
	Event   event.Name `json:"event"`
	Subject string     `json:"subject,omitempty"`
	// Off names the switch that stopped the gates.
	Off string `json:"off,omitempty"`
	// Understood lists the programs that the call runs and the files that it touches.
	Understood []string `json:"understood"`
	// Lookups are the facts that rules asked for.
	Lookups []Lookup `json:"lookups"`
	// Evidence lists what the session held.
	Evidence []string      `json:"evidence"`
	Layers   []input.Layer `json:"layers"`
	Redacted bool          `json:"redacted,omitempty"`

	// Decision is the one that is explained, as its host got it.
	Decision event.Decision `json:"-"`
}

// Finding is one rule's objection, and where the policy has that rule.
type Finding struct {
	event.Finding
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Locked says that the finding's layer is.
	Locked bool `json:"locked,omitempty"`
	// Pack is the one that the rule comes from.
	Pack string `json:"pack,omitempty"`
}

// Policies holds the policy.json of each layer in force, by the layer's name.
type Policies map[string]*policy.Policy

// New explains a decision.
func New(ctx context.Context, decision event.Decision, in *input.Input, policies Policies) (*Explanation, error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	summary, summaryErr := bundle.Summary(ctx, in)
	asSeen := Policies{}
	for name, parsed := range policies {
		asSeen[name] = in.WithPlaces(name, parsed)
	}
	looked, lookupErr := lookups(ctx, bundle, in, asSeen)
	e := &Explanation{
		Decision: decision, Effect: decision.Effect, Findings: []Finding{}, Context: decision.Context,
		Time: time.UnixMilli(in.Time), Session: in.Session, Event: in.Event, Subject: ledger.Subject(in), Off: in.Settings.Off,
		Understood: understood(in), Lookups: looked, Evidence: held(in), Layers: in.Layers,
	}
	if summary.Off != e.Off {
		e.Off = "the session's switch"
	}
	for _, finding := range decision.Findings {
		place, pack := locate(finding, in, policies[finding.Layer])
		e.Findings = append(e.Findings, Finding{finding, place.File, place.Line, slices.Contains(input.Locked(in.Layers), finding.Layer), pack})
	}
	return e, errors.Join(summaryErr, lookupErr)
}

// notRecorded is an fs.ErrNotExist.
type notRecorded struct{ id, store string }

func (n notRecorded) Error() string {
	return fmt.Sprintf("there is no decision %q in %s; `skillgate log` lists them", n.id, n.store)
}

func (notRecorded) Unwrap() error { return fs.ErrNotExist }

// Recorded explains a decision of the ledger, by the policies that were in force then.
func Recorded(ctx context.Context, s *store.Store, id string) (*Explanation, error) {
	row, err := s.Row(ctx, id)
	if err != nil {
		return nil, err
	} else if row == nil {
		return nil, notRecorded{id, s.Location()}
	}
	recorded, err := ledger.Decode(row)
	if err != nil {
		return nil, err
	}
	policies := Policies{}
	for _, layer := range recorded.Input.Layers {
		encoded, err := s.Blob(ctx, layer.Digest)
		if err != nil {
			return nil, err
		}
		file := layer.Path
		if path.Ext(file) != ".json" {
			file = path.Join(file, policy.FileName)
		}
		// A layer that never loaded, or that this release no longer reads, only leaves its findings without a line.
		source, _ := policy.DecodeSource(encoded)
		if parsed, _ := policy.Parse(source[policy.FileName], file, recorded.Input.Home); parsed != nil {
			policies[layer.Name] = parsed
		}
	}
	e, err := New(ctx, recorded.Entry.Decision, &recorded.Input, policies)
	if err != nil {
		return nil, err
	}
	e.ID, e.Redacted = id, recorded.Entry.Redacted
	return e, nil
}

func locate(finding event.Finding, in *input.Input, p *policy.Policy) (place policy.Problem, pack string) {
	if p == nil {
		return policy.Problem{}, ""
	}
	if i := slices.IndexFunc(p.Rules, func(rule policy.Rule) bool { return "rule."+rule.ID == finding.Rule }); i >= 0 {
		return p.Problem(p.Pointer(i), ""), p.Rules[i].Pack
	}
	if in.Tool != nil && strings.HasPrefix(finding.Rule, "action.") {
		if action := p.Register.Action(policy.KeyOf(in.Tool.Command)); action != nil {
			return p.Problem(fmt.Sprintf("/actions/%d", action.Entry), ""), ""
		}
		return p.Problem("/protect", ""), ""
	}
	return policy.Problem{}, ""
}

var messageWords = strings.NewReplacer("\n", `\n`, shell.Unknown, "<only known at run time>", shell.Elsewhere, "<from a file or a commit>")

func understood(in *input.Input) []string {
	lines := []string{}
	if in.Shell != nil {
		for _, call := range in.Shell.Calls {
			line := "runs " + call.Text
			if call.Script != "" {
				line += ", from " + call.Script
			}
			if call.Cwd != in.Cwd {
				line += ", in " + cmp.Or(call.Cwd, "a folder only known at run time")
			}
			lines = append(lines, line)
			if call.Message != nil {
				lines = append(lines, "message: "+messageWords.Replace(call.Message.Text))
			}
		}
		if in.Shell.Unparsed != "" {
			lines = append(lines, "does not parse: "+in.Shell.Unparsed)
		}
		for _, rest := range in.Shell.Unread {
			lines = append(lines, fmt.Sprintf("not analysed: %s, from line %d on", rest.Script, rest.Line))
		}
	}
	if in.Followed != nil {
		for _, call := range in.Followed.Calls {
			lines = append(lines, "runs "+call.Text+", from a recipe")
		}
	}
	for _, file := range slices.Concat(in.Reads, in.Writes) {
		lines = append(lines, fmt.Sprintf("%s: %s", file.Op, cmp.Or(file.Rel, file.Path)))
	}
	return lines
}
