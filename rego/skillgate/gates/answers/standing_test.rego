package skillgate.gates.answers_test

import data.skillgate.gates.answers

push := {"seq": 5, "program": "git", "operands": ["push"], "after": []}

ran(statuses) := {"runs": {kind: {"status": status, "edits": 0} | some kind, status in statuses}}

edited := {"edits": {"count": 1, "last": {"count": 1, "file": "a.go"}}}

test_how_checks_stood_at_a_push[name] if {
	edit := [code_access(3, "write", "a.go", true)]
	some name, [calls, writes, session, want] in {
		"none": [[push], [], {}, ["none"]],
		"passed": [[push], [], ran({"test": "passed", "lint": "failed"}), ["passed"]],
		"tests fail": [[push], [], ran({"test": "failed", "lint": "passed"}), ["failed"]],
		"piped": [[push], [], ran({"test": "unknown"}), ["unknown"]],
		"edited since": [[push], [], object.union(ran({"test": "passed"}), edited), ["stale"]],
		"edited in the line": [[push], edit, ran({"test": "passed"}), ["stale"]],
		"guarded": [[go_test, object.union(push, {"after": [2]})], [], {}, ["passed"]],
		"not guarded": [[go_test, push], [], {}, ["unknown"]],
		"a dry run": [[object.union(push, {"idle": true})], [], {}, []],
	}
	call := claim_only("tool.before", {"shell": {"calls": calls}, "writes": writes, "evidence": {"session": session}})
	answers.standing.pushes == want with input as call
}

test_which_answers_say_done[name] if {
	claim := [{"need": {"kind": "answer.claims", "onlyPasses": true}, "value": [{"kind": "pass"}]}]
	some name, [more, want] in {
		"after an edit": [{"evidence": {"session": edited}}, ["none"]],
		"after none": [{}, []],
		"once for an edit": [{"evidence": {"session": object.union(edited, {"edits": {"answered": 1}})}}, []],
		"a sub-agent's": [{"agent": {"id": "1"}, "evidence": {"session": edited}}, []],
		"with a claim": [{"facts": claim}, ["none"]],
	}
	answers.standing.dones == want with input as claim_only("answer", more)
}
