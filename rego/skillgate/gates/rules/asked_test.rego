package skillgate.gates.rules_test

import data.skillgate.gates.rules
import data.skillgate.lib.facts
import data.skillgate.testing_test as t

_asked_for := {"passed": ["make check"], "proofs": ["k"]}

_asking(need, fields) := t.before("deploy now", object.union(
	{
		"asked": need,
		"layer": {"name": "project"},
		"policy": {
			"checks": {"named": _asked_for},
			"rules": [{"require": [_asked_for]}],
			"index": {"proofs": {"k": {"check": {"source": "make check"}, "in": "."}}},
		},
	},
	fields,
))

_asked_shelf := facts.document("shared", "proof/project/k//p")

test_a_check_is_found_by_its_name_or_its_command[check] if {
	some check in ["named", "make check"]
	asked := rules.asked with input as _asking(facts.proof(check), {})
	_asked_shelf in asked.needs
	asked.proof.reason == "`make check` has not passed yet."
}

test_a_recorded_pass_proves_it if {
	run := facts.given(_asked_shelf, {"proof": {"run": {"time": t.base.time, "passed": true}}})
	rules.asked.proof == {"passed": true} with input as _asking(facts.proof_for("named", {"seq": 1}), {"facts": [run]})
}

test_what_is_not_there_is_a_mistake if {
	contains(rules.asked.mistake, "no check `other`") with input as _asking(facts.proof("other"), {})
	contains(rules.asked.mistake, "seq 7") with input as _asking(facts.proof_for("named", {"seq": 7}), {})
}
