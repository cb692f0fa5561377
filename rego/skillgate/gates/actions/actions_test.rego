package skillgate.gates.actions_test

import data.skillgate.gates.actions
import data.skillgate.lib.evidence
import data.skillgate.testing_test as t

_script := {"path": "fit.py", "role": "script", "sha256": "s"}

_action := {
	"command": "fit -n 16",
	"key": "k",
	"plain": true,
	"files": [{"path": "rows", "role": "input", "sha256": "r"}, _script, {"path": "model", "role": "output"}],
	"rulings": [{"path": "RULES", "sha256": "u", "quote": "sixteen", "required": [{"text": "-n 16", "pattern": `-n 16\b`}]}],
	"assertions": [{"command": "smoke", "outputIncludes": "fine"}],
	"estimates": {"wallSeconds": 300, "cpuSeconds": 0},
	"hypothesis": "h",
	"abortWhen": "a",
}

_quote(found) := t.fact({"kind": "quote", "path": "RULES", "text": "sixteen"}, found)

_facts := [t.file("fit.py", "s"), t.file("RULES", "u"), t.summary]

_sound := array.concat(_facts, [t.file("rows", "r"), _quote(true)])

_check := {"command": "smoke", "key": "ks", "expects": ["fine"], "files": array.slice(_action.files, 0, 2)}

_layer := {
	"layer": {"name": "project", "digest": "v1"},
	"policy": {"sha256": "p", "index": {"protect": "fit|mafft", "examples": {"fit": {"commands": ["fit -n 16"], "total": 1}}}},
	"facts": _sound,
}

_managed(command, action) := object.get({"fit -n 16": {"managed": {"action": action}}, "smoke": {"managed": {"check": _check}}}, command, {})

# As the first release kept them.
_proof(at, policy) := {"evidence": {"session": {"proofs": {evidence.key(["project", "smoke", "fine"]): {"time": at, "policy": policy}}}}}

_running(run) := {"evidence": {"session": {"running": {"project:k": run}}}}

_before(command, changes, fields) := t.before(command, object.union_n([_layer, _managed(command, object.union(_action, changes)), _proof(1, "v1"), fields]))

_fit(fields) := _before("fit -n 16", {}, fields)

_with_rows(fact) := {"facts": array.concat(_facts, [_quote(true), object.union({"need": {"kind": "file", "path": "rows"}}, fact)])}

test_what_passes[name] if {
	some name, given in {
		"a sound action": _fit({}),
		"its check": _before("smoke", {}, {}),
		"a lone help call": _before("mafft --help", {}, {}),
		"a run lost in an earlier turn": _fit(_running({"turn": -1, "background": false})),
		"a cheap action without declarations": _before("fit -n 16", {"hypothesis": ""}, {"policy": {"thresholds": {"wallSeconds": 301}}}),
	}
	actions.findings == set() with input as given
}

test_what_is_denied[words] if {
	some [given, rule, words] in [
		[_before("fit -n 17", {}, {}), "unbound", "exactly: `fit -n 16`"],
		[_before("mafft x", {}, {}), "unbound", "register this command"],
		[_fit({"cwd": "/p/sub"}), "unbound", "cd /p"],
		[_fit(_with_rows({"value": {"sha256": "x"}})), "pin", "rows is not the pinned file"],
		[_fit(_with_rows({"missing": true})), "pin", "is missing"],
		[_before("smoke", {}, _with_rows({"error": "denied"})), "pin", "cannot be hashed: denied"],
		[_before("fit -n 16", {"rulings": [object.union(_action.rulings[0], {"sha256": "x"})]}, {}), "ruling", "RULES is not"],
		[_fit({"facts": array.concat(_facts, [t.file("rows", "r"), _quote(false)])}), "ruling", "does not contain"],
		[_before("fit -n 16", {"rulings": [object.union(_action.rulings[0], {"required": [{"text": "-q", "pattern": "-q"}]})]}, {}), "ruling", "requires `-q`"],
		[t.before("fit -n 16", object.union(_layer, {"managed": {"action": _action}})), "proof", "no such run"],
		[_fit(_proof(1, "v0")), "proof", "policy has changed"],
		[_fit({"time": 1800002}), "proof", "30 minutes"],
		[_fit(_running({"turn": 0, "background": false})), "pending", "still running"],
		[_fit(_running({"turn": -1, "background": true})), "pending", "Wait"],
		[_before("fit -n 16", {"hypothesis": ""}, {}), "cost", "(wallSeconds 300), and does not declare a hypothesis"],
		[_fit({"policy": {"budget": {"wallSeconds": 299}}}), "budget", "budget of 299"],
	]
	findings := actions.findings with input as given
	t.rules(findings) == {concat(".", ["action", rule])}
	t.says(findings, words)
	t.records(actions.updates, "compliance-deny") != [] with input as given
}

test_an_action_reserves_and_is_on_disk_before_it_runs if {
	updates := actions.updates with input as _fit({})
	t.changes(updates) == {["set", "actions"], ["set", "running"], ["set", "job"], ["add", "spent"]}
	{[update.value.stage, update.on] | some update in updates; update.durable} == {["compliance-preflight", "pass"]}
	{need.kind | some need in actions.needs} == {"evidence", "file", "origin", "quote", "stat"} with input as _fit({})
}

test_outputs_are_stamped_before_the_run if {
	stat := t.fact({"kind": "stat", "path": "model"}, {"bytes": 1, "modifiedAt": "old"})
	updates := actions.updates with input as _fit({"facts": array.concat(_sound, [stat])})
	[update.value.outputs | some update in updates; update.key == "project"] == [_note.outputs]
}

test_provenance_warnings[name] if {
	sound := {"version": "1", "inputs": [{"path": "rows", "sha256": crypto.sha256("")}]}
	some name, [fields, want] in {
		"sound": [{"generatedAt": "1970-01-01T00:10:00Z"}, []],
		"a date alone": [{"generatedAt": "1970-01-01"}, []],
		"in the future": [{"generatedAt": "1970-02-31T00:00:00+01:00"}, ["fit.py: generatedAt is over 24 hours old or in the future"]],
		"malformed": [{"generatedAt": "soon", "inputs": [1], "version": " "}, ["fit.py: its provenance lacks version, generatedAt, inputs"]],
	}
	given := _before("fit -n 16", {"files": [object.union_n([_script, sound, fields])]}, {})
	t.records(actions.updates, "compliance-preflight")[0].warnings == want with input as given
}

_note := {"policy": "v1", "started": 990000, "action": [], "citing": [], "pinned": true, "outputs": {"model": [1, "old"]}, "estimate": 300}

_result(note, facts, fields) := t.after({"actions": {"project": object.union(_note, note)}}, object.union_n([
	_layer,
	{"facts": array.flatten([_sound, facts, [t.fact({"kind": "output", "pattern": `(?m)^(Script|Process) running`}, false)]])},
	fields,
]))

_checked(printed, fields) := _result(
	{"citing": ["ks"], "command": "ks"},
	[t.fact({"kind": "output", "includes": "fine"}, printed)],
	object.union(_managed("smoke", {}), fields),
)

_ran(facts, fields) := _result({"action": ["k"], "command": "k"}, facts, object.union_n([_managed("fit -n 16", _action), _running({"call": "c"}), fields]))

test_results[name] if {
	some name, [given, want] in {
		"a pass proves": [_checked(true, {}), [["session", true]]],
		"through skillgate run, for the project": [_checked(true, {"host": "run"}), [["shared", true]]],
		"other output revokes": [_checked(false, {}), [["session", false]]],
		"cut output does not": [_checked(false, {"result": {"truncated": true}}), []],
		"a failure revokes": [_checked(true, {"result": {"ok": false}}), [["session", false]]],
		"another policy": [_checked(true, {"layer": {"digest": "v2"}}), []],
	}
	updates := actions.updates with input as given
	[[update.scope, update.value.passed] | some update in updates; update.section == "proof"] == want
}

test_ends[name] if {
	some name, [given, want] in {
		"an action's end frees it": [_ran([], {}), {["delete", "running"], ["add", "spent"]}],
		"the background keeps it": [_ran([], {"tool": {"background": true}}), set()],
		"the session's end frees all": [t.event("session.end", _layer), {["delete", "running"]}],
	}
	t.changes(actions.updates) == want with input as given
}

test_a_result_needs_its_files_and_output if {
	{need.kind | some need in actions.needs} == {"evidence", "file", "output", "output.summary"} with input as _checked(true, {})
	{"kind": "file", "path": "model"} in actions.needs with input as _ran([], {})
}

test_receipts[name] if {
	some name, [given, problem] in {
		"complete": [_ran([t.file("model", "new")], {}), null],
		"an old output": [_ran([t.file("model", "old")], {}), "The output model is as it was before the run."],
		"no output": [_ran([], {}), "The output model is missing or cannot be read."],
		"another policy": [_ran([], {"layer": {"digest": "v2"}}), "The policy changed during the run."],
	}
	receipt := t.records(actions.updates, "compliance-result")[0] with input as given
	[receipt.receiptError, receipt.receiptComplete, receipt.wallMs] == [problem, problem == null, 10000]
}

test_a_check_that_cannot_count_is_reported_twice if {
	piped := _before("smoke | tail", {}, {"managed": {"checks": ["smoke"]}})
	some note in actions.updates with input as piped
	result := t.after({"actions": {note.key: note.value}}, _layer)
	some notice in actions.context with input as result
	some miss in actions.updates with input as result
	kept := t.fact({"kind": "evidence", "scope": "session", "doc": miss.doc}, {"missed": {"why": miss.value}})
	later := _fit({"facts": array.concat(_sound, [kept]), "layer": {"digest": "v2"}})
	t.says(actions.findings, notice) with input as later
}
