package skillgate.rules.deploys_test

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.rules.deploys

_call(verb, environment) := {"seq": 1, "program": "sh", "args": ["deploy.sh", verb, environment]}

_applying(environment, session) := {"shell": {"calls": [_call("apply", environment)]}, "evidence": {"session": session}}

_rules(findings) := {finding.rule | some finding in findings}

test_an_apply_needs_a_plan_for_its_environment if {
	_rules(deploys.findings) == {"deploys.plan"} with input as _applying("staging", {"planned": {"production": true}})
	_rules(deploys.findings) == set() with input as _applying("staging", {"planned": {"staging": true}})
}

test_only_a_plan_that_succeeds_is_kept if {
	result := {"event": "tool.after", "evidence": {"call": {"plans": {"staging": true}}}}
	kept := evidence.put("session", "planned", "staging", true)
	kept in deploys.updates with input as object.union(result, {"result": {"ok": true}})
	not kept in deploys.updates with input as object.union(result, {"result": {"ok": false}})
}

test_the_data_limits_applies if {
	second := _applying("staging", {"planned": {"staging": true}, "applies": {"staging": 1}})
	_rules(deploys.findings) == set() with input as second
	_rules(deploys.findings) == {"deploys.limit"} with input as second with data.environments.staging.maxApplies as 1
}

test_production_needs_its_check if {
	need := facts.proof_for("smoke", _call("apply", "production"))
	unproved := facts.given(need, {"passed": false, "reason": "It has not run.", "fix": "Run it."})
	planned := _applying("production", {"planned": {"production": true}})
	_rules(deploys.findings) == {"deploys.check"} with input as planned with input.facts as [unproved]
	_rules(deploys.findings) == set() with input as planned with facts.value as {"passed": true}
}
