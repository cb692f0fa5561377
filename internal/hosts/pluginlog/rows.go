package pluginlog

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/tables"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// The trace cuts these short.
const (
	sessionCharacters = 12
	reasonCharacters  = 200
)

// row is a line of a log. Each stage has fields of its own, which only its gate knows.
type row map[string]json.RawMessage

func (r row) set(name string, value any) {
	r[name], _ = json.Marshal(value) // Only texts, numbers and lists of them are given.
}

func (r row) setIfAbsent(name string, value any) {
	if r[name] == nil {
		r.set(name, value)
	}
}

func (r row) text(name string) (text string) {
	_ = json.Unmarshal(r[name], &text) // Anything else counts as no text.
	return text
}

func newRow(stage string) row {
	r := row{}
	r.set("stage", stage)
	return r
}

func decode(records []json.RawMessage) (rows []row) {
	for _, record := range records {
		var r row
		if json.Unmarshal(record, &r) == nil && r.text("stage") != "" {
			rows = append(rows, r)
		}
	}
	return rows
}

// rowsOf sorts a decision's records into the two logs, and adds the rows that the plugin has for its findings.
func rowsOf(ctx context.Context, outcome *core.Outcome, harness Harness) (trace, audit []row) {
	in := outcome.Input
	for _, r := range decode(outcome.Records) {
		switch stage := r.text("stage"); {
		// The gates record a denial even when they are off or only observe.
		case strings.HasSuffix(stage, "-deny") && !outcome.Decision.Effect.Stops():
		case strings.HasPrefix(stage, "compliance-"), strings.HasPrefix(stage, "policy-"):
			if r.set("session", in.Session); in.Tool != nil {
				r.setIfAbsent("commandSha256", in.Tool.Digest)
			}
			audit = append(audit, r)
		case stage == "disabled":
			trace = append(trace, disabledRows(in, r.text("by"))...)
		case stage == "answer-gate" && string(r["exempt"]) == "true": // The plugin's waiver leaves no row.
		case stage == "artifact-deny": // Each finding gets its row below.
		case r["queryHash"] != nil && harness.PID != 0:
			r.set("step", harness.Step)
			r.set("catalogComplete", harness.CatalogComplete)
			trace = append(trace, r)
		default:
			trace = append(trace, r)
		}
	}
	trace = append(trace, findingRows(outcome.Decision.Findings)...)
	for _, r := range trace {
		complete(ctx, r, outcome)
	}
	return trace, audit
}

var routerTable = tables.Of[struct{ Defaults row }]("gates/router")

// applyRow has the variables' settings and their defaults. A policy's are not in it.
func applyRow(in *input.Input, variables settings.Variables, trace log, harness Harness) row {
	r := newRow("apply")
	maps.Copy(r, routerTable().Defaults)
	encoded, _ := json.Marshal(in.Settings) // Plain values always encode.
	_ = json.Unmarshal(encoded, &r)
	request, usesJudge := judge.NewRequest("", nil, 0, 0, variables), variables.Bool("SKILLGATE_JUDGE")
	r.set("judge", usesJudge == nil || *usesJudge)
	r.set("judgeRoute", request.Route)
	r.set("judgeTimeoutMs", request.TimeoutMs)
	r.set("judgeMaxTokens", request.MaxTokens)
	r.set("promptVersion", judge.PromptVersion)
	r.set("pid", cmp.Or(harness.PID, os.Getpid()))
	r.set("session", cut(in.Session, sessionCharacters))
	r.set("tracePath", trace)
	r.set("enabled", in.Settings.Off == "")
	return r
}

// disabledRows gives one row for each prompt, not one for each call.
func disabledRows(in *input.Input, by string) []row {
	if in.Source != event.SourceUser {
		return nil
	}
	if !strings.ContainsAny(by, `/\`) {
		return []row{newRow("disabled")}
	}
	r := newRow("kill-switch-file")
	r.set("path", by)
	return []row{r}
}

// findingStages gives the trace's stage for a family of rules. The format gate records its own.
var findingStages = map[string]string{
	"delete": "gate-deny", "artifact": "artifact-deny", "action": "compliance-deny", "help": "compliance-deny", "policy": "compliance-deny",
	"engine": "gate-error", "event": "gate-error",
}

func findingRows(findings []event.Finding) (rows []row) {
	for _, finding := range findings {
		family, _, _ := strings.Cut(finding.Rule, ".")
		if stage := findingStages[family]; stage == "gate-error" || (stage != "" && finding.Effect.Stops()) {
			r := newRow(stage)
			if r.set("reason", finding.Reason); family == "delete" {
				r.set("skill", nil)
			}
			rows = append(rows, r)
		}
	}
	return rows
}

// complete adds what the plugin's trace has in all rows of a kind.
func complete(ctx context.Context, r row, outcome *core.Outcome) {
	in, stage := outcome.Input, r.text("stage")
	if r.set("session", cut(in.Session, sessionCharacters)); stage == "answer-gate" {
		r.set("session", in.Session)
	}
	isGate := strings.HasPrefix(stage, "gate-") || strings.HasSuffix(stage, "-deny")
	if !isGate && stage != "skill-loaded" && stage != "file-read" {
		return
	}
	loaded := loadedSkills(ctx, in)
	if stage == "skill-loaded" {
		loaded = append(loaded, r.text("skill"))
	}
	slices.Sort(loaded)
	if r.set("gateLoaded", slices.Compact(loaded)); stage == "skill-loaded" {
		r["loaded"] = r["gateLoaded"]
	}
	if !isGate || in.Tool == nil {
		return
	}
	r.set("tool", in.Tool.Name)
	for _, finding := range outcome.Decision.Findings {
		if finding.Rule == "format.skill" && strings.Contains(finding.Reason, "`"+r.text("skill")+"`") {
			r.setIfAbsent("reason", finding.Reason)
		}
	}
	r.setIfAbsent("reason", plainReasons[stage])
	// Secrets go first: the cut could leave half of one, which no pattern would know.
	r.set("reason", cut(core.SecretsOf(in).Text(r.text("reason")), reasonCharacters))
}

// loadedSkills gives none if the bundle cannot say: the logs never fail a decision.
func loadedSkills(ctx context.Context, in *input.Input) []string {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return []string{}
	}
	summary, _ := bundle.Summary(ctx, in)
	return append([]string{}, summary.Skills...)
}

var plainReasons = map[string]string{"gate-skip": "The skill is not installed.", "gate-giveup": "The gate has given up on this skill."}

func cut(text string, count int) string {
	characters := []rune(text)
	return string(characters[:min(len(characters), count)])
}
