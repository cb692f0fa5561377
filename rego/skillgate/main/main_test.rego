package skillgate.main_test

import data.skillgate.main
import data.skillgate.testing_test as t

_finding := {"rule": "mine.x", "effect": "deny", "reason": "No."}

_waivers := {"kind": "evidence", "scope": "shared", "doc": "waivers//p"}

_input(fields) := t.before("ls", object.union({"gates": [], "layer": {"name": "project"}, "custom": {"findings": [_finding], "needs": []}}, fields))

test_a_layers_finding_names_its_layer_and_asks_for_waivers if {
	result := main.result with input as _input({})
	result.findings == {object.union(_finding, {"layer": "project"})}
	result.needs == {_waivers}
}

test_observe_mutes if {
	some finding in main.findings with input as _input({"policies": {"project": {"mode": "observe"}}})
	[finding.effect, finding.muted, finding.would] == ["allow", "observe", "deny"]
}

test_a_waiver_mutes_for_its_time_only[until] if {
	some until, effect in {1000001: "allow", 1000000: "deny"}
	waived := t.fact(_waivers, {"rules": {"mine.x": {"from": 0, "until": until}}})
	some finding in main.findings with input as _input({"facts": [waived]})
	finding.effect == effect
}

test_off_stops_findings_but_not_evidence[name] if {
	broken := {"gates": ["layers", "session"], "source": "user", "layers": [{"name": "user", "state": "invalid", "error": "x"}]}
	some name, switch in {"variable": {"settings": {"off": "SKILLGATE"}}, "session": {"evidence": {"session": {"switches": {"off": true}}}}}
	result := main.result with input as t.event("prompt", object.union(broken, switch))
	result.findings == set()
	["add", "turn"] in t.changes(result.updates)
	count(t.records(result.updates, "disabled")) == 1
}

test_a_quick_round_gives_only_the_needs_of_the_gates if {
	need := {"kind": "file", "path": "b"}
	main.needs_or_result == {"needs": {need}} with input as _input({"custom": {"findings": [_finding], "needs": [need]}})
}

test_a_quick_round_gives_the_result_once_they_have_none if {
	result := main.needs_or_result with input as _input({})
	result.needs == {_waivers}
	count(result.findings) == 1
}

test_gates_and_custom_rules_add_their_needs if {
	fields := {"gates": ["reads"], "reads": [{"real": "/p/a", "shown": true, "exists": true}], "custom": {"needs": [{"kind": "file", "path": "b"}]}}
	main.needs == {{"kind": "stat", "path": "/p/a"}, {"kind": "file", "path": "b"}} with input as t.before("cat a", fields)
}

test_a_layers_updates_and_lines_pass_through if {
	result := main.result with input as _input({"custom": {"updates": [{"op": "set"}], "context": ["One.", "Two."]}})
	[result.updates, result.context] == [{{"op": "set"}}, {"The project policy of skillgate says:\n- One.\n- Two."}]
}

test_a_layer_that_is_not_enforced_says_nothing[name] if {
	some name, fields in {"observe": {"policy": {"mode": "observe"}}, "off": {"settings": {"off": "SKILLGATE"}}, "git": {"host": "git"}}
	main.context == set() with input as _input(object.union(fields, {"custom": {"context": ["One."]}}))
}

test_a_gates_context_and_skills_pass_through if {
	result := main.result with input as t.event("prompt", {"gates": ["other"]})
		with data.skillgate.gates as {"other": {"context": {"Hello."}, "skills": [{"name": "pdf"}], "findings": {_finding}}}
	[result.context, result.skills, result.findings] == [{"Hello."}, [{"name": "pdf"}], {_finding}]
}

_locked := {"layer": {"name": "system", "locked": true}, "layers": [{"name": "system", "locked": true}]}

test_nothing_lifts_a_locked_finding[name] if {
	waived := t.fact(_waivers, {"rules": {"mine.x": {"from": 0, "until": 2000000}}})
	some name, fields in {"off": {"settings": {"off": "SKILLGATE"}}, "waiver": {"facts": [waived]}}
	some finding in main.findings with input as _input(object.union(_locked, fields))
	finding.effect == "deny"
	contains(finding.reason, "The system policy is locked")
}

test_only_a_waiver_lifts_a_locked_layers_failure[effect] if {
	some effect, until in {"allow": 2000000, "deny": 0}
	waived := t.fact(_waivers, {"rules": {"engine.error": {"from": 0, "until": until}}})
	fields := {"settings": {"off": "SKILLGATE"}, "facts": [waived], "custom": {"findings": [object.union(_finding, {"rule": "engine.error"})]}}
	some finding in main.findings with input as _input(object.union(_locked, fields))
	finding.effect == effect
}

test_an_older_waiver_ends_at_the_limit[limit] if {
	waived := t.fact(_waivers, {"rules": {"mine.x": {"from": 0, "until": 9000000}}})
	some limit, effect in {1000001: "allow", 1000000: "deny", 0: "deny"}
	some finding in main.findings with input as _input({"facts": [waived], "policies": {"system": {"maxWaiver": limit}}})
	finding.effect == effect
}

test_only_the_system_layer_makes_the_built_in_gates_observe[layer] if {
	some layer, effect in {"system": "allow", "user": "deny", "project": "deny"}
	some finding in main.findings with input as t.before("ls", {"gates": ["other"], "policies": {layer: {"mode": "observe"}}})
		with data.skillgate.gates as {"other": {"findings": {_finding}}}
	finding.effect == effect
}

test_a_refused_waiver_is_told_while_the_gates_are_off if {
	control := {"action": "waive", "rule": "rule.x", "until": 2000000}
	fields := {"gates": ["switches"], "control": control, "settings": {"off": "file"}, "policies": {"system": {"mode": "observe", "maxWaiver": 0}}}
	some finding in main.findings with input as t.event("control", fields)
	finding.effect == "deny"
}
