package skillgate.gates.answers_test

import data.skillgate.gates.answers

claim_only(name, more) := object.union(
	{
		"event": name, "settings": {}, "evidence": {"session": {}, "agent": {}},
		"policies": {"project": {"answers": {"mode": "block", "checks": ["claim"]}}},
	},
	more,
)

go_test := {"seq": 2, "program": "go", "args": ["test"], "decisive": true, "run": {"tool": "go test", "argv": ["go", "test"], "kinds": ["test"]}}

piped := object.union(go_test, {"run": {"hidden": "piped"}, "decisive": false})

code_access(seq, op, rel, exists) := {"seq": seq, "op": op, "real": rel, "realRel": rel, "exists": exists}

set_in(updates, scope, section) := {update.key: update.value | some update in updates; [update.scope, update.section] == [scope, section]}

started(calls, writes) := set_in(updates, "call", "runs") if {
	# regal ignore:with-outside-test-context
	updates := answers.updates with input as claim_only("tool.before", {"shell": {"calls": calls}, "writes": writes})
}

test_how_a_run_ends[name] if {
	some name, [calls, result, want] in {
		"passed": [[go_test], {"ok": true}, {"test": "passed", "build": "passed"}],
		"failed": [[go_test], {"ok": false}, {"test": "failed"}],
		"piped": [[piped], {"ok": true}, {"test": "unknown", "build": "unknown"}],
		"seen to fail": [[piped], {"ok": true, "runs": [{"argv": ["/bin/go", "test"], "ok": false}]}, {"test": "failed"}],
		"seen to pass": [[piped], {"ok": false, "runs": [{"argv": ["go", "test"], "ok": true}]}, {"test": "passed", "build": "passed"}],
		"last of a failed chain": [[object.remove(go_test, ["decisive"])], {"ok": false}, {}],
		"stashed": [[go_test, {"seq": 3, "program": "git", "operands": ["stash", "pop"]}], {"ok": false}, {}],
		"the policy's": [[{"seq": 1, "program": "ci", "run": {"tool": "ci", "argv": ["ci"]}}], {"ok": true}, {"test": "passed", "build": "passed", "lint": "passed"}],
	}
	after := claim_only("tool.after", {"result": result, "agent": {"id": "1"}, "evidence": {"call": {"runs": started(calls, [])}}})
	updates := answers.updates with input as after
	every scope in ["session", "agent"] {
		{kind: run.status | some kind, run in set_in(updates, scope, "runs")} == want
	}
}

test_a_run_knows_the_writes_of_its_line if {
	{run.edits | some run in started([go_test], [code_access(1, "write", "a.go", true)]).started} == {1}
	{run.edits | some run in started([go_test], [code_access(3, "write", "a.go", true)]).started} == {0}
}

test_a_runner_is_guessed_only_where_outputs_are_read if {
	calls := [{"seq": 1, "program": "bazel", "args": ["test"], "operands": ["test"], "mayWrite": true}]
	started(calls, []) == {}
	updates := answers.updates with input as event("tool.before", {"shell": {"calls": calls}})
	set_in(updates, "call", "runs").started
}

test_which_writes_count[name] if {
	known := {"session": {"created": {substring(crypto.sha256("repro.py"), 0, 24): {"count": 1}}}, "agent": {"runs": {"test": {}}}}
	some name, [writes, want] in {
		"code": [[code_access(1, "write", "a.go", true)], {["add", "edits"], ["set", "edits"], ["delete", "runs"]}],
		"a removal": [[code_access(1, "delete", "go.mod", true)], {["add", "edits"], ["set", "edits"], ["delete", "runs"]}],
		"a new file": [[code_access(1, "write", "b.go", false)], {["add", "edits"], ["set", "created"], ["delete", "runs"]}],
		"a document": [[code_access(1, "write", "README.md", true), code_access(1, "write", "docs/conf.py", true)], set()],
		"gone at once": [[code_access(1, "write", "t.py", false), code_access(2, "delete", "t.py", false)], set()],
		"a scratch file's removal": [[code_access(1, "delete", "repro.py", true)], {["delete", "created"]}],
	}
	updates := answers.updates with input as claim_only("tool.before", {"writes": writes, "evidence": known})
	{[update.op, update.section] | some update in updates} == want
}

test_what_backs_a_claim[name] if {
	some name, [run, signs, why] in {
		"passed": [{"test": {"status": "passed", "edits": 2}}, [], []],
		"admitted": [{"test": {"status": "failed", "edits": 2}}, ["partly"], []],
		"failed": [{"test": {"status": "failed", "edits": 2, "name": "t"}}, [], ["The answer says “x”, but the last run of `t` failed."]],
		"old": [{"test": {"status": "passed", "edits": 1, "name": "t"}}, [], ["The answer says “x”, but a.go has changed since `t` last ran."]],
		"another kind": [{"lint": {"status": "passed", "edits": 2}}, [], ["The answer says “x”, but skillgate has seen no run of tests pass in this session."]],
	}
	given := claim_only("answer", {
		"evidence": {"session": {"runs": run, "edits": {"count": 2, "last": {"count": 2, "file": "a.go"}}}},
		"facts": [{"need": {"kind": "answer.claims", "onlyPasses": true}, "value": [claim("pass", {"subject": "test", "signs": signs})]}],
	})
	findings := answers.findings with input as given
	[finding.reason | some finding in findings] == why
}

test_the_claim_check_alone_reads_no_output_and_says_no_more if {
	answers.needs == set() with input as claim_only("tool.before", {"shell": {"calls": [go_test]}})
	texts := answers.context with input as claim_only("prompt", {"source": "user"})
	texts == {"skillgate checks your final answer (mode: block). Say that tests, a build or a lint pass only if they have passed since your last change to code."}
}
