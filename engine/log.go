package engine

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts"
)

// logDecision leaves out reasons and causes, which quote commands and files. Explain has them, by the id.
func logDecision(ctx context.Context, logger *slog.Logger, outcome *core.Outcome, took time.Duration) {
	decision, in := outcome.Decision, outcome.Input
	level := levelOf(decision)
	if !logger.Enabled(ctx, level) {
		return
	}
	message := "skillgate dry run"
	var attributes []slog.Attr
	if decision.ID != "" {
		message = "skillgate decision"
		attributes = append(attributes, slog.String("id", decision.ID))
	}
	attributes = append(attributes, slog.String("session", in.Session), slog.String("event", string(in.Event)))
	if in.Agent != nil {
		attributes = append(attributes, slog.String("agent", in.Agent.ID))
	}
	if in.Tool != nil {
		attributes = append(attributes, slog.String("kind", string(in.Tool.Kind)))
	}
	attributes = append(attributes, slog.String("effect", string(decision.Effect)))
	var rules, failed []string
	for _, finding := range decision.Findings {
		rules = append(rules, finding.Rule)
	}
	if rules != nil {
		attributes = append(attributes, slog.Any("rules", slices.Compact(rules)))
	}
	for _, fact := range in.Facts {
		if name := facts.FailedProvider(fact); name != "" {
			failed = append(failed, name)
		}
	}
	if failed != nil {
		attributes = append(attributes, slog.Any("failedFacts", slices.Compact(failed)))
	}
	logger.LogAttrs(ctx, level, message, append(attributes, slog.Duration("took", took))...)
}

// failureRules say that something is wrong with the gate or its use, and not with the agent's call.
var failureRules = []string{core.RuleEngineError, core.RuleEventInvalid, "policy.invalid"}

func levelOf(decision Decision) slog.Level {
	level := slog.LevelDebug
	for _, finding := range decision.Findings {
		if slices.Contains(failureRules, finding.Rule) {
			return slog.LevelError
		}
		level = slog.LevelInfo
	}
	return level
}
