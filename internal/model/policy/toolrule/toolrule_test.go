package toolrule_test

import (
	"regexp"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/policy/toolrule"
)

func TestPatterns(t *testing.T) {
	tool := func(r toolrule.Rule) string { return r.Tool }
	command := func(r toolrule.Rule) string { return r.Command }
	path := func(r toolrule.Rule) string { return r.Path }
	for _, c := range []struct {
		entry           string
		pattern         func(toolrule.Rule) string
		matches, misses string
	}{
		{"mcp__wiki", tool, "mcp__wiki__edit", "mcp__wikis__edit"},
		{"mcp__wiki__get*", tool, "mcp__wiki__get_page", "mcp__wiki__edit"},
		{"Bash(git log:*)", command, "git log", "git logout"},
		{"Bash(npm run test:*)", command, "npm run test:unit", "npm run tests"},
		{"Bash(git * main)", command, "git merge main", "git merge main x"},
		{"Bash(a.b)", command, "a.b", "a-b"},
		{"Agent(scout, fixer)", func(r toolrule.Rule) string { return r.Names }, "fixer", "scouts"},
		{"Read(.env)", path, "app/.env", "app/.env.example"},
		{"Read(./docs)", path, "docs/a.md", "app/docs/a.md"},
		{"Read(/docs/*.md)", path, "docs/a.md", "docs/a.txt"},
		{"Read(//etc/**)", path, "/etc/hosts", "etc/hosts"},
		{"Read(~/notes/)", path, "~/notes/a", "notes/a"},
	} {
		if pattern := regexp.MustCompile(c.pattern(toolrule.Compile(c.entry))); !pattern.MatchString(c.matches) || pattern.MatchString(c.misses) {
			t.Errorf("%s gives %s, which must match %q and not %q", c.entry, pattern, c.matches, c.misses)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"Bash(git log:*)", "Read([a)", "a)(", "Read(\xff)", `Read(a\)`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		rule := toolrule.Compile(entry)
		for _, pattern := range []string{rule.Tool, rule.Command, rule.Names, rule.Path} {
			if _, err := regexp.Compile(pattern); err != nil {
				t.Error(err)
			}
		}
	})
}
