package skillgate.gates.switches_test

import data.skillgate.gates.switches
import data.skillgate.testing_test as t

test_updates[name] if {
	some name, [given, want] in {
		"off": [t.event("control", {"control": {"action": "off", "session": true}}), {["set", "switches"]}],
		"on": [t.event("control", {"control": {"action": "on", "session": true}}), {["delete", "switches"]}],
		"waive": [t.event("control", {"control": {"action": "waive", "rule": "rule.x", "until": 5}}), {["set", "rules"]}],
	}
	t.changes(switches.updates) == want with input as given
}

_waive(rule, owners, limit) := t.event("control", {
	"control": {"action": "waive", "rule": rule, "owners": owners, "until": 9000000},
	"layers": [{"name": "system", "locked": true}],
	"policies": {"system": limit},
})

test_a_waiver_that_would_not_work_is_refused[words] if {
	some words, given in {
		"which is locked": _waive("rule.x", ["system"], {}),
		"`--for 90m`": _waive("rule.x", ["project"], {"maxWaiver": 5400000}),
		"`--for 45s`": _waive("format.skill", [""], {"maxWaiver": 45000}),
		"allows no waivers": _waive("rule.x", ["project"], {"maxWaiver": 0}),
		"`--for 1h`": _waive("engine.error", [""], {"maxWaiver": 0}),
	}
	t.says(switches.findings, words) with input as given
	switches.updates == set() with input as given
}

test_an_id_that_another_layer_shares_can_be_waived if {
	switches.findings == set() with input as _waive("rule.x", ["project", "system"], {})
}

test_the_waiver_of_a_malformed_event_is_for_all_projects if {
	some update in switches.updates with input as t.event("control", {"control": {"action": "waive", "rule": "event.invalid", "until": 5}})
	update.doc == "waivers/"
}

test_a_waiver_is_shown_until_it_ends_or_reaches_the_limit if {
	rules := {
		"short": {"from": 999000, "until": 1000500},
		"long": {"from": 999000, "until": 9000000},
		"over": {"from": 0, "until": 5},
	}
	given := t.event("control", {
		"policies": {"system": {"maxWaiver": 2000}},
		"facts": [t.fact({"kind": "evidence", "scope": "shared", "doc": "waivers//p"}, {"rules": rules})],
	})
	switches.waivers == {"short": 1000500, "long": 1001000} with input as given
}
