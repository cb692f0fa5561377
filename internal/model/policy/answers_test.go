package policy

import (
	"strings"
	"testing"
)

func TestAnswerChecksCameWithVersion2(t *testing.T) {
	p, problems := Parse([]byte(`{"version": 1, "answers": {"mode": "warn", "checks": ["claim"]}}`), "policy.json", "")
	if len(problems) > 0 || len(p.Answers.Checks) != 1 || p.NeedsVersion2() == nil {
		t.Errorf("want a policy that works, and that a bundle may not have: %v", problems)
	}
	for _, checks := range []string{`[]`, `["claims"]`, `"claim"`} {
		_, problems = Parse([]byte(`{"version": 2, "answers": {"mode": "warn", "checks": `+checks+`}}`), "policy.json", "")
		if len(problems) == 0 || problems[0].Warning || !strings.HasPrefix(problems[0].Path, "$.answers.checks") {
			t.Errorf("%s: want an error at the key, got %v", checks, problems)
		}
		p, problems = Parse([]byte(`{"version": 1, "answers": {"mode": "warn", "checks": `+checks+`}}`), "policy.json", "")
		if p == nil || p.Answers.Checks != nil || len(problems) == 0 {
			t.Errorf("%s: under version 1, want the key ignored with a warning, got %v", checks, problems)
		}
	}
}
