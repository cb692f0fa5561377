package profile_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
)

func TestFind(t *testing.T) {
	home := paths.Clean(t.TempDir())
	named := func(name string) string { return "---\nname: " + name + "\n---\n" }
	for file, content := range map[string]string{
		"project/.claude/agents/deep/x.md":   named("code-reviewer"),
		"project/.claude/agents/explore.md":  named("explore"),
		"project/.claude/agents/huge.md":     named("large") + strings.Repeat("x", 3*profile.MaxBytes),
		"project/.claude/agents/open.md":     "---\nname: open\n",
		"project/.opencode/agents/plan.md":   "---\ntools:\n  write: false\n  read: true\n---\n",
		"project/.claude-plugin/plugin.json": `{"name": "own", "agents": "./more/one.md"}`,
		"project/more/one.md":                named("one"),
		".claude/agents/code-reviewer.md":    named("code-reviewer"),
		".claude/plugins/kit/agents/a.md":    "---\nhooks:\n---\n",
		".gemini/agents/g.md":                named("g"),
	} {
		file = filepath.Join(home, file)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	find := func(host, agentType string) *profile.Profile {
		return profile.Finder{Host: host, Root: home + "/project", Variables: settings.Variables{"HOME": home}}.Find(agentType)
	}
	for _, c := range []struct{ host, agentType, want string }{
		{"claude", "code-reviewer", "x.md"}, {"claude", "Code Reviewer", "x.md"}, {"claude", "Explore", ""},
		{"claude", "large", "huge.md"}, {"claude", "open", "open.md"},
		{"claude", "kit:a", "a.md"}, {"claude", "own:one", "one.md"}, {"claude", "other:a", ""}, {"claude", "kit:code-reviewer", ""},
		{"claude", "g", ""}, {"gemini", "g", "g.md"}, {"", "g", "g.md"}, {"codex", "code-reviewer", ""},
	} {
		got := ""
		if p := find(c.host, c.agentType); p != nil {
			got = filepath.Base(p.Path)
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	if p := find("opencode", "plan"); p == nil || !slices.Equal(p.Spec.DisallowedTools, []string{"write"}) {
		t.Errorf("OpenCode's profile is %+v", p)
	}
}
