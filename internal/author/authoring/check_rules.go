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
	for i, rule := range c.layer.Policy.Rules {
		pointer := fmt.Sprintf("/rules/%d", i)
		c.checkWhen(ctx, pointer+"/when", rule.When)
		for j, requirement := range rule.Require {
			c.checkRequirement(ctx, fmt.Sprintf("%s/require/%d", pointer, j), rule, requirement)
		}
	}
}

func (c *checker) checkWhen(ctx context.Context, pointer string, when policy.When) {
	for key, patterns := range map[string][]string{"/command": when.Command, "/read": when.Read, "/write": when.Write, "/tool": when.Tool} {
		for _, pattern := range patterns {
			if slip := slipIn(pattern, key != "/command"); slip != "" {
				c.warnf(pointer+key, "%q is matched as it is typed, with %s", pattern, slip)
			}
		}
	}
	for _, pattern := range when.Command {
		if strings.Contains(pattern, "*") || strings.HasPrefix(pattern, "^") {
			c.warnf(pointer+"/command", "%q is matched word for word, not as a glob or a regular expression; further arguments match anyway", pattern)
		}
	}
	for _, pattern := range when.Tool {
		if strings.ContainsAny(pattern, "( |") {
			c.warnf(pointer+"/tool", `%q can never match: it is a glob of a tool's name alone; shell commands go under "command"`, pattern)
		}
	}
	for key, globs := range map[string][]string{"/read": when.Read, "/write": when.Write} {
		for _, pattern := range globs {
			if cause := c.whyNoPathMatches(pattern); cause != "" {
				c.warnf(pointer+key, "%q can never match: %s", pattern, cause)
			}
		}
	}
	c.checkTree(ctx, pointer+"/finish", when.Finish, "the rule cannot fire at a finish")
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

func (c *checker) checkTree(ctx context.Context, pointer string, globs []string, consequence string) {
	cleaned := make([]string, len(globs))
	for i, glob := range globs {
		cleaned[i] = policy.CleanGlob(glob)
	}
	var tree struct{ Files int }
	if len(globs) > 0 && c.inProject() && c.ask(ctx, need{Kind: "tree", Dir: c.Root, Globs: cleaned}, &tree) && tree.Files == 0 {
		c.warnf(pointer, "no file matches %s, so %s until one does (* stays in one folder, ** does not; git-ignored files are skipped)",
			strings.Join(globs, " or "), consequence)
	}
}

func (c *checker) checkRequirement(ctx context.Context, pointer string, rule policy.Rule, requirement policy.Requirement) {
	if requirement.Skill != "" {
		c.checkSkills(ctx, pointer+"/skill", []string{requirement.Skill}, "the rule cannot be met")
	}
	if requirement.NotAfter != nil {
		c.checkWhen(ctx, pointer+"/notAfter", *requirement.NotAfter)
	}
	for key, file := range map[string]string{"/read": requirement.Read, "/in": requirement.In} {
		if file != "" && c.inProject() && !c.ask(ctx, need{Kind: "stat", Path: file}, &struct{}{}) {
			c.warnf(pointer+key, "%s does not exist, so the rule cannot be met", file)
		}
	}
	c.checkTree(ctx, pointer+"/unchanged", requirement.Unchanged, "no edit ends a pass")
	if len(rule.When.Command) == 0 || rule.Effect == string(event.Warn) {
		return
	}
	for _, command := range requirement.Passed {
		outcome, err := c.dryRun(ctx, policyOf(rule), path.Join(c.Root, requirement.In), command)
		if err == nil && slices.ContainsFunc(outcome.Decision.Findings, func(f event.Finding) bool { return f.Rule == "rule."+rule.ID }) {
			c.warnf(pointer+"/passed", "the rule stops its own check `%s`, so an agent cannot meet it; narrow its \"when\"", command)
		}
	}
}
