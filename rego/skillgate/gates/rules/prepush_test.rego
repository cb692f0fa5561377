package skillgate.gates.rules_test

import data.skillgate.gates.rules
import data.skillgate.testing_test as t

_hook_push(require, facts) := object.union(
	t.before("git push", _git_layer({})),
	{"host": "git", "facts": facts, "policy": {"rules": [{"id": "r", "effect": "deny", "require": require}]}},
)

_hook_check := {"passed": ["check"], "unchanged": ["**"], "proofs": ["k"]}

_cleared_push(cleared) := _hook_push([_hook_check], [_content([{"digest": "new"}]), t.fact(_shared("cleared/project/k//p"), {"push": cleared})])

test_the_git_hook_judges_only_passes_that_outlive_a_session if {
	every require in [[], [{"atMost": 0}], [{"skill": "review"}], [object.remove(_hook_check, ["unchanged"])]] {
		rules.findings == set() with input as _hook_push(require, [])
	}
	t.rules(rules.findings) == {"rule.r"} with input as _cleared_push({})
}

test_the_git_hook_says_how_a_check_counts if {
	some text in rules.context with input as _hook_push([_hook_check], [_content([{"digest": "new"}])])
	contains(text, "`skillgate run -- check`")
}

test_a_clearance_holds_for_its_content_and_its_time if {
	rules.findings == set() with input as _cleared_push({"call": {"time": 1000000, "digests": ["new"]}})
	rules.findings == set() with input as _cleared_push({"call": {"time": 1000000}})
	rules.findings != set() with input as _cleared_push({"call": {"time": 1000000, "digests": ["other"]}})
	rules.findings != set() with input as _cleared_push({"call": {"time": -1000000, "digests": ["new"]}})
	rules.findings != set() with input as _cleared_push({"call": {"time": 1000000, "digests": ["new"]}, "denied": true})
}

_clearances(updates) := [update.value | some update in updates; [update.section, update.key] == ["push", "call"]]

test_an_agents_push_clears_only_what_was_judged if {
	push := t.before("git push", _git_layer({}))
	_clearances(rules.updates) == [{"time": 1000000, "digests": ["new"]}] with input as object.union(push, {"facts": [_content([{"digest": "new"}])]})
	_clearances(rules.updates) == [{"time": 1000000, "digests": []}] with input as push
	_clearances(rules.updates) == [{"time": 1000000}] with input as object.union(push, {"facts": [_content([{"digest": "new", "pending": ["fmt"]}])]})
}
