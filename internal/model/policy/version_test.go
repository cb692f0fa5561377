package policy

import (
	"fmt"
	"strings"
	"testing"
)

// withKeys gives a policy with more members in its one rule, and in that rule's requirement.
func withKeys(version int, inRule, inRequirement string) string {
	return fmt.Sprintf(`{"version": %d, "rules": [{"id": "a", "when": {"command": ["git push"]}, %s
"require": [{%s "passed": "make", "unchanged": ["src/**"]}]}]}`, version, inRule, inRequirement)
}

func TestNewerKeysWorkUnderBothVersions(t *testing.T) {
	for key, members := range map[string][2]string{
		"follow":  {`"follow": false,`, ""},
		"except":  {"", `"except": ["**/*.md"],`},
		"content": {"", `"content": "worktree",`},
	} {
		for version := firstVersion; version <= latestVersion; version++ {
			text := withKeys(version, members[0], members[1])
			parsed, problems := Parse([]byte(text), FileName, "")
			if len(problems) > 0 {
				t.Fatalf("%s under version %d: %v", key, version, problems)
			}
			if normalForm(t, text) == normalForm(t, withKeys(version, "", "")) {
				t.Errorf("%s under version %d has no effect", key, version)
			}
			err := parsed.NeedsVersion2()
			if isNamed := err != nil && strings.Contains(err.Error(), "."+key); isNamed != (version == firstVersion) {
				t.Errorf("%s under version %d: NeedsVersion2 gave %v", key, version, err)
			}
		}
	}
}

// The first release loaded these policies, since it knew none of the keys.
func TestAMistakeAtANewerKeyIsAnErrorOnlyUnderVersion2(t *testing.T) {
	for _, c := range []struct{ inRule, inRequirement, says string }{
		{`"follow": "the wiki",`, "", "follow"},
		{"", `"except": 3,`, "except"},
		{"", `"except": ["docs/[a"],`, "except"},
		{"", `"except": ["../docs"],`, "except"},
		{"", `"content": "all",`, "content"},
		{`"follow": 1,`, `"content": {"of": "a note"},`, "content"},
		{`"folow": false,`, "", `"follow"`},
		{"", `"Except": ["docs"],`, `"except"`},
		{`"FOLLOW": "the wiki",`, "", `"follow"`},
		{"", `"contents": "worktree",`, `"content"`},
	} {
		t.Run(c.inRule+c.inRequirement, func(t *testing.T) {
			text := withKeys(firstVersion, c.inRule, c.inRequirement)
			parsed, problems := Parse([]byte(text), FileName, "")
			warnings := fmt.Sprint([]Problem(problems))
			if parsed == nil || !strings.Contains(warnings, c.says) || !strings.Contains(warnings, "ignored") {
				t.Fatalf("under version 1: %s", warnings)
			}
			if normalForm(t, text) != normalForm(t, withKeys(firstVersion, "", "")) {
				t.Error("under version 1 the key is not ignored")
			}
			parsed, problems = Parse([]byte(withKeys(latestVersion, c.inRule, c.inRequirement)), FileName, "")
			if parsed != nil || !strings.Contains(problems.Error(), c.says) {
				t.Errorf("under version 2: %v", problems)
			}
		})
	}
}

func TestAPolicyWithoutNewerKeysNeedsNoVersion2(t *testing.T) {
	parsed, _ := Parse([]byte(withKeys(firstVersion, "", "")), FileName, "")
	if err := parsed.NeedsVersion2(); err != nil {
		t.Error(err)
	}
}

func TestAVersionFromTheFutureIsRefused(t *testing.T) {
	parsed, problems := Parse([]byte(withKeys(latestVersion+1, "", "")), FileName, "")
	if parsed != nil || !strings.Contains(problems.Error(), "1 or 2") {
		t.Error(problems)
	}
}

func TestAnUnknownPackCostsOnlyItsEntryUnderVersion1(t *testing.T) {
	const text = `{"version": %d, "use": ["git-care", "secrets"]}`
	parsed, problems := Parse(fmt.Appendf(nil, text, firstVersion), FileName, "")
	if parsed == nil || len(problems) != 1 || !strings.Contains(problems[0].Message, `"git-care"`) {
		t.Fatal(problems)
	}
	if len(parsed.Use) != 1 || len(parsed.Rules) == 0 || parsed.Rules[0].Pack != "secrets" {
		t.Errorf("it uses %v, with %d rules", parsed.Use, len(parsed.Rules))
	}
	if parsed, _ := Parse(fmt.Appendf(nil, text, latestVersion), FileName, ""); parsed != nil {
		t.Error("it loads under version 2")
	}
}
