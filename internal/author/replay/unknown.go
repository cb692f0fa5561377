package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// doubts holds the parts whose evidence may be wrong because a fact was unknown.
type doubts struct{ bySession, byRoot partsBy }

// partsBy gives the reason for each part. Those inner maps never change, so copies share them.
type partsBy map[string]map[string]string

func (d doubts) add(in *input.Input, part string, n need) {
	scope, key := d.bySession, in.Session
	if facts.TraitsOf(n.raw).OfCheckout {
		scope, key = d.byRoot, in.Root
	}
	parts := map[string]string{}
	maps.Copy(parts, scope[key])
	parts[part] = "its evidence rests on " + n.String() + ", which was not recorded"
	scope[key] = parts
}

func (d doubts) about(in *input.Input) [2]map[string]string {
	return [2]map[string]string{d.bySession[in.Session], d.byRoot[in.Root]}
}

func (d doubts) copyFor(session string) doubts {
	return doubts{partsBy{session: d.bySession[session]}, maps.Clone(d.byRoot)}
}

func (n need) String() string {
	if place := cmp.Or(n.Path, n.File, n.Dir); place != "" {
		return fmt.Sprintf("the fact %q about %s", n.Kind, place)
	}
	return fmt.Sprintf("the fact %q", n.Kind)
}

// findUnknown notes the parts that an unanswered need, now or earlier, keeps from a verdict.
func (t *trial) findUnknown(ctx context.Context, out *input.Output, unknown map[string]string) error {
	isCall := t.in.Event == event.ToolBefore || t.in.Event == event.ToolAfter
	stoppable := t.in.Event == event.ToolBefore || t.in.Event == event.Answer
	if !isCall && !stoppable {
		return nil
	}
	var asking map[string]need
	var wording []need
	var err error
	if len(out.Needs) > 0 {
		asking, wording, err = t.asking(ctx)
		if err != nil {
			return err
		}
	}
	if len(wording) > 0 {
		if err := t.answerWithNone(ctx, wording, out); err != nil {
			return err
		}
	}
	if stoppable {
		err = t.judge(ctx, out.Findings, asking, unknown)
	}
	maps.DeleteFunc(asking, func(part string, _ need) bool { return !isCall || !t.keepsEvidence(part) })
	t.unanswered = asking
	return err
}

// keepsEvidence is false for a part such as a rule that requires nothing: a fact that was unknown once says nothing of its next verdict.
func (t *trial) keepsEvidence(part string) bool {
	id, isRule := strings.CutPrefix(part, rulePrefix)
	for _, layer := range t.layers {
		for _, rule := range layer.Policy.Rules {
			if rule.ID == id && len(rule.Require) > 0 {
				return true
			}
		}
	}
	return !isRule && !t.parts.forgetful[part]
}

// answerWithNone answers needs with an empty list, and evaluates again into out.
func (t *trial) answerWithNone(ctx context.Context, needs []need, out *input.Output) error {
	recorded := t.fact
	t.fact = func(ctx context.Context, n need, evidence documentReader) (input.Fact, bool) {
		if slices.ContainsFunc(needs, func(other need) bool { return other.key() == n.key() }) {
			return input.Fact{Value: []byte("[]")}, true
		}
		return recorded(ctx, n, evidence)
	}
	again, err := t.evaluate(ctx, t.in, t.known)
	if err == nil {
		*out = *again
	}
	return err
}

func (t *trial) judge(ctx context.Context, findings []event.Finding, asking map[string]need, unknown map[string]string) error {
	doubted := t.doubts.about(t.in)
	t.doubted = &doubted
	inDoubt := len(doubted[0])+len(doubted[1]) > 0
	if len(asking) == 0 && !inDoubt {
		return nil
	}
	gates := t.gatesOf(slices.Concat(slices.Collect(maps.Keys(asking)), slices.Collect(maps.Keys(doubted[0])), slices.Collect(maps.Keys(doubted[1]))))
	var supposed []event.Finding
	var err error
	if len(asking) > 0 {
		supposed, err = t.suppose(ctx, gates, false)
	}
	if err == nil && inDoubt {
		var withoutEvidence []event.Finding
		withoutEvidence, err = t.suppose(ctx, gates, true)
		supposed = append(supposed, withoutEvidence...)
	}
	couldObject := map[string]bool{}
	for _, finding := range slices.Concat(findings, supposed) {
		couldObject[t.parts.owner(finding.Rule)] = true
	}
	for _, parts := range doubted {
		for part, why := range parts {
			if couldObject[part] {
				unknown[part] = why
			}
		}
	}
	for part, n := range asking {
		// A policy's rule objects when a fact that its verdict needs is an error. If it does not, the fact was only for evidence.
		if couldObject[part] || !strings.HasPrefix(part, rulePrefix) {
			unknown[part] = "it needs " + n.String() + ", which was not recorded"
		}
	}
	return err
}

// compareVariants notes the parts whose verdict would be another if the input had been one of its variants.
func (t *trial) compareVariants(ctx context.Context, out *input.Output, unknown map[string]string) error {
	for what, in := range t.variants(t.in) {
		in.Facts = []input.Fact{}
		other, err := t.evaluate(ctx, &in, t.known)
		if err != nil {
			return err
		}
		these, those := strictest(out.Findings), strictest(other.Findings)
		for _, finding := range slices.Concat(out.Findings, other.Findings) {
			if verdict(these[finding.Rule]) != verdict(those[finding.Rule]) {
				unknown[t.parts.owner(finding.Rule)] = "it depends on " + what + ", which was not recorded"
			}
		}
	}
	return nil
}
