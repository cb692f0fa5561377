package skillgate.gates.answers_test

import data.skillgate.gates.answers

claim(kind, more) := object.union({"kind": kind, "paragraph": 1, "trigger": "x", "value": "5", "strong": true, "failures": 0, "snippet": "x"}, more)

event(name, more) := object.union({"event": name, "settings": {"answerGate": "block"}, "evidence": {"session": {}, "agent": {}}}, more)

answering(claims, more) := object.union(
	event("answer", {"facts": [{"need": {"kind": "answer.claims", "doc": "answers/sources"}, "value": claims}]}),
	more,
)

verdicts(findings) := {[finding.rule, finding.effect] | some finding in findings}

changes(updates) := {[update.op, update.section, update.key] | some update in updates}

unsourced := [claim("number", {})]

test_off_it_asks_for_nothing[name] if {
	some name in ["prompt", "tool.before", "tool.after", "answer"]
	given := {"event": name, "source": "user", "settings": {"answerGate": "on"}, "policies": {"user": {"answers": {"mode": "off"}}}}
	(answers.needs | answers.updates) | answers.context == set() with input as given
}

test_each_check_has_its_rule if {
	claims := [claim("number", {}), claim("universal", {"strong": false, "signs": ["checked"]}), claim("unavailable", {"failures": 1})]
	want := {["answer.number", "deny"], ["answer.denominator", "warn"], ["answer.unavailable", "deny"]}
	verdicts(answers.findings) == want with input as answering(claims, {})
}

test_supported_claims_pass if {
	claims := [
		claim("number", {"source": "c1"}), claim("number", {"marked": true}),
		claim("unavailable", {"failures": 2}), claim("unavailable", {"failures": 1, "strong": false}),
	]
	answers.findings == set() with input as answering(claims, {})
	count(answers.needs) == 1 with input as answering(claims, {})
	every update in answers.updates {
		update.value.ok
		update.value.matches == [{"paragraph": 1, "value": "5", "toolCallId": "c1"}]
	}
		with input as answering(claims, {})
}

test_what_turns_a_refusal_into_a_warning if {
	every more in [
		{"settings": {"answerGate": "warn"}},
		{"evidence": {"session": {"answers": {"incomplete": true}}}},
		{"evidence": {"agent": {"answers": {"refused": {"turn": 0, "count": 3}}}}},
		{"settings": {"answerGate": "warn"}, "policies": {"user": {"mode": "observe", "answers": {"mode": "block"}}}},
	] {
		verdicts(answers.findings) == {["answer.number", "warn"]} with input as answering(unsourced, more)
	}
}

test_a_refusal_is_counted_and_recorded if {
	updates := answers.updates with input as answering(unsourced, {"evidence": {"agent": {"answers": {"refused": {"turn": -1, "count": 3}}}}})
	{update.value | some update in updates; update.key == "refused"} == {{"turn": 0, "count": 1}}
	{[update.on, update.value.blocked, update.value.issues[0].severity] | some update in updates} == {["deny", true, "hard"], ["pass", false, "hard"]}
}

test_the_strictest_layer_owns_the_finding if {
	more := {"settings": {"answerGate": "warn"}, "policies": {"project": {"answers": {"mode": "block"}}}}
	{[finding.layer, finding.effect] | some finding in answers.findings} == {["project", "deny"]} with input as answering(unsourced, more)
}

test_a_prompt_reminds_waives_and_forgets_failures if {
	prompt := event("prompt", {"source": "user", "facts": [{"need": {"kind": "answer.waiver"}, "value": true}]})
	answers.needs == {{"kind": "answer.waiver"}} with input as prompt
	count(answers.context) == 1 with input as prompt
	changes(answers.updates) == {["set", "answers", "reminded"], ["set", "answers", "waivedTurn"], ["delete", "failures", ""]} with input as prompt
	reminded := {"answers": {"reminded": "block claim denominator number unavailable"}}
	later := object.union(prompt, {"evidence": {"agent": reminded, "session": {"answers": {"waiverUsed": true}}}})
	changes(answers.updates) == {["delete", "failures", ""]} with input as later
}

test_a_waiver_frees_the_main_agents_answer if {
	waived := answering(unsourced, {"evidence": {"session": {"answers": {"waivedTurn": 0}}}})
	answers.findings == set() with input as waived
	changes(answers.updates) == {["set", "answers", "waiverUsed"]} with input as waived
	count(answers.findings) == 1 with input as object.union(waived, {"agent": {"id": "1"}})
}

test_a_call_notes_its_own_words if {
	calls := [
		{"seq": 1, "program": "echo"}, {"seq": 2, "program": "python", "args": ["-c"]},
		{"seq": 3, "program": "python", "args": ["t.py"]}, {"seq": 4, "program": "git", "operands": ["commit"]},
	]
	need := {"kind": "answer.call", "written": "answers/written/", "printers": [1, 2, 4]}
	given := event("tool.before", {"shell": {"calls": calls}, "facts": [{"need": need, "value": {"numbers": "n", "files": {"/a": "n"}}}]})
	answers.needs == {need} with input as given
	changes(answers.updates) == {["set", "answers", "own"], ["set", "own", "numbers"]} with input as given
}

test_only_a_paired_result_is_kept if {
	answers.needs == set() with input as event("tool.after", {})
	paired := event("tool.after", {"evidence": {"call": {"answers": {"own": {}}}}})
	needs := answers.needs with input as paired
	value := {
		"result": {"call": "c", "numbers": "n"}, "evicted": ["old"],
		"failure": {"tool": {"hash": "a"}, "subject": {"hash": "b"}}, "evictedFailures": ["old"],
	}
	made := changes(answers.updates) with input as object.union(paired, {"facts": [{"need": need, "value": value} | some need in needs]})
	{[change[0], change[1]] | some change in made} == {["set", "results"], ["delete", "results"], ["set", "failures"], ["delete", "failures"], ["set", "answers"]}
}

test_claims_are_graded_by_their_signs[name] if {
	some name, [signs, want] in {
		"12 rows": [["unit"], {"deny"}],
		"step 2 failed": [["unit", "label"], set()],
		"if 12 rows": [["unit", "condition"], set()],
		"a plain number": [[], set()],
	}
	findings := answers.findings with input as answering([claim("number", {"strong": false, "signs": signs})], {})
	{finding.effect | some finding in findings} == want
}

test_each_check_has_its_own_strictest_mode if {
	claims := [claim("number", {}), claim("pass", {"subject": "test"})]
	verdicts(answers.findings) == {["answer.number", "deny"], ["answer.claim", "warn"]} with input as answering(claims, {})
	more := {"settings": {"answerGate": "warn"}, "policies": {"project": {"answers": {"mode": "block", "checks": ["claim"]}}}}
	verdicts(answers.findings) == {["answer.number", "warn"], ["answer.claim", "deny"]} with input as answering(claims, more)
}

test_a_locked_layers_check_holds[name] if {
	blocks := {"answers": {"mode": "block"}}
	some name, fields in {
		"after the waiver": {"evidence": {"session": {"answers": {"waivedTurn": 0}}}},
		"beside the same check of another layer": {"policies": {"user": blocks}},
	}
	given := answering(unsourced, object.union({"layers": [{"name": "system", "locked": true}], "policies": {"system": blocks}}, fields))
	[[finding.layer, finding.effect] | some finding in answers.findings] == [["system", "deny"]] with input as given
}
