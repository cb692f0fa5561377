package authoring

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Report is what was found in one layer.
type Report struct {
	Name     string          `json:"name"`
	Path     string          `json:"path"`
	Rules    int             `json:"rules"`
	Actions  int             `json:"actions"`
	Packs    []string        `json:"packs,omitempty"`
	Problems policy.Problems `json:"problems"`
}

// checker collects the problems of one layer that loads.
type checker struct {
	Project
	location core.Location
	layer    *evaluator.Layer
	facts    *facts.Source
	problems policy.Problems
	// isHeldUp says that some files cannot be hashed in time, so that no check may wait for them.
	isHeldUp bool
}

// Check gives a layer's problems; nil if there is no such layer.
func (p Project) Check(ctx context.Context, location core.Location) *Report {
	c := p.newChecker(location)
	if c.layer == nil && c.problems == nil {
		return nil
	}
	report := &Report{Name: location.Name, Path: location.Path}
	if c.layer != nil {
		report.Rules, report.Actions = len(c.layer.Policy.OwnRules()), c.layer.Policy.ActionCount
		report.Packs = c.layer.Policy.Use
		c.problems = append(c.problems, location.Unheeded(c.layer.Policy)...)
		c.checkActions(ctx, c.layer.Policy.Register.All)
		c.checkHoldups(ctx)
		c.checkRules(ctx)
		c.checkRows(ctx)
		if c.inProject() && c.layer.Policy.Ship != nil {
			c.warnf("/ship", "a project's policy cannot send the ledger anywhere, so this is ignored; put it into the system's policy or the user's")
		}
		c.checkRego(ctx)
	}
	report.Problems = append(policy.Problems{}, c.problems...)
	slices.SortStableFunc(report.Problems, func(a, b policy.Problem) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return report
}

// CheckAction gives the problems of the entry of "actions" at a position, or with -1 of all.
// Its files have just been pinned, so of an entry with many actions the first ones stand for the rest.
func (p Project) CheckAction(ctx context.Context, location core.Location, entry int) policy.Problems {
	c := p.newChecker(location)
	if c.layer != nil {
		c.problems = nil
		c.checkActions(ctx, firstOfEntries(c.layer.Policy.Register.All, entry))
	}
	return c.problems
}

func (p Project) newChecker(location core.Location) *checker {
	layer, problems := p.compile(location)
	return &checker{Project: p, location: location, layer: layer, problems: slices.Clone(problems), facts: p.newSource()}
}

func (p Project) newSource() *facts.Source {
	skills := sync.OnceValue(func() []catalog.Skill { return catalog.Scan("", p.Root, p.Variables) })
	return &facts.Source{
		Event: &event.Event{}, Input: &input.Input{Root: p.Root, Home: p.Home}, Variables: p.Variables,
		Store: p.Engine.Store(), Hasher: p.Engine.Hasher(),
		Catalog: func(context.Context) ([]catalog.Skill, error) { return skills(), nil },
	}
}

func (c *checker) add(pointer string, warning bool, message string) {
	problem := c.layer.Policy.Problem(pointer, message)
	problem.Warning = warning
	if !slices.Contains(c.problems, problem) {
		c.problems = append(c.problems, problem)
	}
}

func (c *checker) warnf(pointer, format string, args ...any) {
	c.add(pointer, true, fmt.Sprintf(format, args...))
}

// inProject says that the layer is meant for this project's files. A higher one may be meant for others.
func (c *checker) inProject() bool { return c.location.Name == policy.Project }

// need is one of those that Rego may have.
type need struct {
	Kind   string   `json:"kind"`
	Path   string   `json:"path,omitempty"`
	Dir    string   `json:"dir,omitempty"`
	Globs  []string `json:"globs,omitempty"`
	Except []string `json:"except,omitempty"`
	Names  []string `json:"names,omitempty"`
}

// fill gives the zero fact where there is none.
func fill(ctx context.Context, source *facts.Source, question need) input.Fact {
	encoded, _ := json.Marshal(question) // Texts always encode.
	fact, _ := source.Fill(ctx, encoded) // What cannot be known gives no warning.
	return fact
}

// ask decodes the value of a fact, and reports whether it has one.
func (c *checker) ask(ctx context.Context, question need, into any) bool {
	return json.Unmarshal(fill(ctx, c.facts, question).Value, into) == nil
}

// actionRemedies lists the findings that no evidence can lift, with what the policy's author can do about each.
var actionRemedies = map[string]string{
	"action.pin":    "Restore it, or accept the change with `skillgate pin --all`.",
	"action.ruling": "Bring the action and the ruling into line; `skillgate pin --all` accepts a changed file.",
	"action.cost":   "`skillgate pin` takes them as --hypothesis, --abort-when, --check and --input.",
	"action.budget": "It can never run: lower the estimate or raise the budget.",
}

func firstOfEntries(all []*policy.Action, entry int) (chosen []*policy.Action) {
	const enough = 32
	counts := map[int]int{}
	for _, action := range all {
		counts[action.Entry]++
		if (entry < 0 || action.Entry == entry) && counts[action.Entry] <= enough {
			chosen = append(chosen, action)
		}
	}
	return chosen
}

func (c *checker) checkActions(ctx context.Context, actions []*policy.Action) {
	for _, action := range actions {
		pointer := fmt.Sprintf("/actions/%d", action.Entry)
		outcome, err := c.dryRun(ctx, c.layer.Source[policy.FileName], c.Root, action.Command)
		if err != nil {
			c.add(pointer, false, err.Error())
			continue
		}
		for _, finding := range outcome.Decision.Findings {
			if remedy := actionRemedies[finding.Rule]; remedy != "" {
				c.add(pointer, !c.inProject(), finding.Reason+" "+remedy)
			}
		}
	}
}

func (c *checker) checkRows(ctx context.Context) {
	escape := strings.NewReplacer("~", "~0", "/", "~1").Replace
	formats, help := c.layer.Policy.Formats, c.layer.Policy.Help
	for _, name := range slices.Sorted(maps.Keys(formats)) {
		c.checkSkills(ctx, "/formats/"+escape(name)+"/skills", formats[name].Skills, "this entry does nothing")
	}
	for _, name := range slices.Sorted(maps.Keys(help)) {
		c.checkSkills(ctx, "/help/"+escape(name)+"/skills", help[name].Skills, "this entry does nothing")
	}
}

// checkSkills only warns: a host may list skills that are in no folder, and CI has none of the user's.
func (c *checker) checkSkills(ctx context.Context, pointer string, names []string, consequence string) {
	var installed []catalog.Skill
	if len(names) > 0 && c.ask(ctx, need{Kind: "skills", Names: names}, &installed) && len(installed) == 0 {
		c.warnf(pointer, "the skill `%s` is not installed here, so %s", strings.Join(names, "` or `"), consequence)
	}
}
