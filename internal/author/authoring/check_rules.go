package authoring

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// checkRules looks for rules that can never fire, and for those that can never be met.
func (c *checker) checkRules(ctx context.Context) {
	for i, rule := range c.layer.Policy.OwnRules() {
		for _, part := range rule.Parts() {
			part.Pointer = fmt.Sprintf("/rules/%d%s", i, part.Pointer)
			c.checkPart(ctx, part)
			if part.Syntax == policy.Checks && !c.isHeldUp {
				c.checkOwnChecks(ctx, i, part)
			}
		}
		for _, futile := range rule.Futiles() {
			c.warnf(fmt.Sprintf("/rules/%d%s", i, futile.Pointer), "this condition can never be true: %s", futile.Why)
		}
	}
}

func (c *checker) checkPart(ctx context.Context, part policy.Part) {
	switch part.Syntax {
	case policy.CommandPatterns, policy.PathGlobs, policy.NameGlobs:
		for _, pattern := range part.Entries {
			c.checkPattern(part, pattern)
		}
	case policy.TreeGlobs:
		c.checkTree(ctx, part)
	case policy.SkillNames:
		c.checkSkills(ctx, part.Pointer, part.Entries, part.Unmatched)
	case policy.ExistingPath:
		for _, file := range part.Entries {
			if file != "" && c.inProject() && !c.ask(ctx, need{Kind: "stat", Path: file}, &struct{}{}) {
				c.warnf(part.Pointer, "%s does not exist, so %s", file, part.Unmatched)
			}
		}
	}
}

func (c *checker) checkPattern(part policy.Part, pattern string) {
	if slip := slipIn(pattern, part.Syntax != policy.CommandPatterns); slip != "" {
		c.warnf(part.Pointer, "%q is matched as it is typed, with %s", pattern, slip)
	}
	switch {
	case part.Syntax == policy.CommandPatterns && (strings.Contains(strings.ReplaceAll(pattern, "=* ", " "), "*") || strings.HasPrefix(pattern, "^")):
		c.warnf(part.Pointer, "%q is matched word for word, not as a glob or a regular expression; further arguments match anyway", pattern)
	case part.Syntax == policy.NameGlobs && strings.HasSuffix(part.Pointer, "/tool") && strings.ContainsAny(pattern, "( |"):
		c.warnf(part.Pointer, `%q can never match: it is a glob of a tool's name alone; shell commands go under "command"`, pattern)
	case part.Syntax == policy.PathGlobs && c.whyNoPathMatches(pattern) != "":
		c.warnf(part.Pointer, "%q can never match: %s", pattern, c.whyNoPathMatches(pattern))
	}
}

// slipIn names what typing or pasting has left in a pattern by mistake.
func slipIn(pattern string, isGlob bool) string {
	switch {
	case strings.ContainsAny(pattern, "\u00a0\u200b\u3000\ufeff"):
		return "a space that is not the plain one"
	case !isGlob && strings.ContainsAny(pattern, "–—‘’“”"):
		return "a word processor's dash or quote"
	case isGlob && pattern != strings.TrimSpace(pattern):
		return "the space at its edge"
	case strings.Contains(pattern, ", ") || (isGlob && strings.Contains(pattern, ",") && !strings.Contains(pattern, "{")):
		return "its comma; give each pattern as an entry of the list"
	}
	return ""
}

func (c *checker) whyNoPathMatches(pattern string) string {
	folder, _ := doublestar.SplitPattern(pattern)
	switch {
	case strings.HasPrefix(pattern, "!"):
		return "a leading ! does not negate"
	case strings.HasPrefix(pattern, "$") || strings.HasPrefix(pattern, "%"):
		return "variables are not expanded; ~/ is the home folder"
	case strings.HasPrefix(pattern, "/") && !paths.Exists(folder) && paths.Exists(paths.Join(c.Root, "."+folder)):
		return "a leading / is the top of the disk; leave it out for the project's root"
	}
	return ""
}

func (c *checker) checkTree(ctx context.Context, part policy.Part) {
	var tree struct{ Files int }
	if len(part.Entries) > 0 && c.inProject() && !c.isHeldUp && c.ask(ctx, c.treeOf(part), &tree) && tree.Files == 0 {
		c.warnf(part.Pointer, "no file matches %s, so %s until one does (* stays in one folder, ** does not; git-ignored files are skipped)",
			strings.Join(part.Entries, " or "), part.Unmatched)
	}
}

// checkOwnChecks warns of a rule that stops the very check that it asks for.
func (c *checker) checkOwnChecks(ctx context.Context, position int, part policy.Part) {
	rule := c.layer.Policy.Rules[position]
	if len(rule.When.Command) == 0 || rule.Effect == string(event.Warn) {
		return
	}
	for _, command := range part.Entries {
		outcome, err := c.dryRun(ctx, c.layer.Policy.Alone(position, "examples", "mode"), path.Join(c.Root, part.In), command)
		if err == nil && slices.ContainsFunc(outcome.Decision.Findings, func(f event.Finding) bool { return f.Rule == "rule."+rule.ID }) {
			c.warnf(part.Pointer, "the rule stops its own check `%s`, so an agent cannot meet it; narrow its \"when\"", command)
		}
	}
}
