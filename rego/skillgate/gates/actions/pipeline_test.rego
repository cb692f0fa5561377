package skillgate.gates.actions_test

import data.skillgate.gates.actions
import data.skillgate.lib.evidence
import data.skillgate.testing_test as t

_align := {
	"id": "align",
	"command": "sh align.sh a",
	"key": "ka",
	"files": [{"path": "mid", "role": "input", "from": "trim"}, {"path": "out/*", "role": "output"}],
	"rulings": [],
	"assertions": [],
	"estimates": {"wallSeconds": 100},
}

_pipeline := {
	"layer": {"name": "project", "digest": "v1"},
	"policy": {"sha256": "p", "index": {
		"protectRuns": [{"source": "align.sh", "name": "align.sh", "operands": []}, {"source": "bwa mem", "name": "bwa", "operands": ["mem"]}],
		"protect": "fit.py",
		"examples": {"align.sh": {"commands": ["sh align.sh a > log"], "total": 9}},
	}},
}

_sh(seq, text, fields) := object.union_n([t.call(seq, text), {"runs": split(text, " ")[1]}, fields])

_line(command, shell, fields) := t.before(command, object.union_n([_pipeline, {"shell": shell}, fields]))

_aligning(fields) := _line(_align.command, {}, object.union({"managed": {"action": _align}}, fields))

_gaps(gaps, total) := t.fact({"kind": "lineage", "layer": "project", "action": "ka"}, {"gaps": gaps, "total": total})

_gap(fields) := _gaps([object.union({"command": "trim a", "key": "kt", "step": "trim"}, fields)], 1)

_job(kind, key, value) := t.fact({"kind": "evidence", "scope": "shared", "doc": sprintf("cluster/%s/%s/project//p", [kind, key])}, {"job": {"last": value}})

_written(updates, kind) := [object.get(update, "value", "dropped") |
	some update in updates
	startswith(update.doc, sprintf("cluster/%s/", [kind]))
	object.get(update, "on", "") != "deny"
]

_added(updates) := [update.value | some update in updates; update.op == "add"]

test_gaps[words] if {
	some [facts, words] in [
		[[_gap({"kind": "never"})], "no complete receipt (the record of a successful run). Run `trim a` first."],
		[[_gap({"kind": "never"}), _job("run", "kt", {"ended": false})], "has not ended"],
		[[_gap({"kind": "stray", "path": "mid/x"})], "Move mid/x away"],
		[[_gap({"kind": "output", "path": "mid", "missing": true})], "it has gone"],
		[[_gap({"kind": "input", "path": "raw", "error": "denied"})], "unreadable (denied)"],
		[[_gap({"kind": "unpinned", "path": "raw"})], "Restore raw"],
		[[_gap({"kind": "input"})], "had other inputs"],
		[[_gaps([{"kind": "never", "command": "trim a", "key": "kt"}], 30)], "There are 29 more"],
	]
	findings := actions.findings with input as _aligning({"facts": facts})
	t.rules(findings) == {"action.stale"}
	t.says(findings, words)
}

test_protected_runs[name] if {
	some name, [call, words] in {
		"a script": [_sh(1, "sh align.sh c", {}), "`sh align.sh a > log` and 8 more"],
		"inside another": [_sh(1, "sh align.sh c", {"script": "/p/all.sh"}), "in all.sh runs it"],
		"a sub-command": [t.call(1, "bwa mem x"), "register this command"],
		"by an interpreter": [t.call(1, "perl lib/align.sh"), "skillgate run -- 'sh align.sh a > log'"],
		"from a shell's input": [object.union(t.call(1, "true"), {"script": "/p/align.sh"}), "`align.sh` is protected"],
		"a plain string in a script": [_sh(1, "python fit.py", {"script": "/p/all.sh"}), "`fit.py` is protected"],
	}
	t.says(actions.findings, words) with input as _line("x", {"calls": [call]}, {})
}

test_what_only_names_a_program_passes if {
	calls := [
		t.call(1, "cat align.sh"), t.call(2, "bwa index"),
		_sh(3, "sh -n align.sh", {"runs": "align.sh"}), object.union(t.call(4, "cat fit.py"), {"script": "/p/a"}),
	]
	actions.findings == set() with input as _line("x", {"calls": calls}, {})
}

_handing(detached, dynamic, fields) := _line(
	"x",
	{
		"wrappers": [object.union_n([t.call(1, "skillgate run sh align.sh a"), {"last": 2, "hands": {"dynamic": dynamic}}, detached])],
		"calls": [_sh(2, "sh align.sh a", object.union({"handed": true}, detached))],
	},
	fields,
)

_submitted(fields) := _handing({"detached": "submitted"}, false, object.union({"managed": {"handed": [{"seq": 1, "action": _align}]}}, fields))

test_a_job_may_queue_behind_its_input if {
	queued := [_gap({"kind": "never"}), _job("launch", "kt", {"id": "1", "left": true})]
	actions.findings == set() with input as _submitted({"facts": queued})
	t.rules(actions.findings) == {"action.stale"} with input as _submitted({"facts": [queued[0]]})
}

test_an_unknown_action_cannot_be_charged if {
	actions.findings == set() with input as _handing({}, true, {})
	[finding.effect | some finding in actions.findings] == ["ask"] with input as _handing({}, true, {"policy": {"budget": {"wallSeconds": 1}}})
}

_result_of(before, facts, fields) := t.after(notes, object.union_n([_pipeline, object.filter(before, ["managed", "host"]), {"facts": all_facts}, fields])) if {
	# regal ignore:with-outside-test-context
	updates := actions.updates with input as before
	notes := {"actions": {update.key: update.value | some update in updates; update.scope == "call"}}
	all_facts := array.flatten([
		[t.summary, t.fact({"kind": "output", "pattern": `(?m)^(Script|Process) running`}, false)],
		[_job(kind, "ka", value) | some kind in ["launch", "run"]; some value in _written(updates, kind)],
		facts,
	])
}

_detaching(how) := _aligning({"shell": {"calls": [_sh(1, "sbatch align.sh", {"detached": how, "decisive": true})]}})

test_a_detached_run_stays_pending_without_a_receipt[name] if {
	some name, [before, ok] in {"submitted": [_detaching("submitted"), true], "with &": [_detaching("background"), false], "handed over": [_submitted({}), true]}
	updates := actions.updates with input as _result_of(before, [], {"result": {"ok": ok}})
	_written(updates, "launch")[0].left
	[_added(updates), t.records(updates, "compliance-result")] == [[], []]
}

test_the_agent_is_told_of_a_run_that_nothing_follows if {
	some notice in actions.context with input as _result_of(_detaching("submitted"), [], {})
	contains(notice, "skillgate settle --succeeded 'sh align.sh a'")
}

test_a_failed_submission_is_over if {
	updates := actions.updates with input as _result_of(_detaching("submitted"), [], {"result": {"ok": false}})
	[_written(updates, "launch"), _added(updates)] == [["dropped"], [-100]]
}

_made := [
	t.file("mid", "m"),
	{"need": {"kind": "file", "path": "out/*"}, "missing": true},
	t.fact({"kind": "files", "path": "out/*"}, {"sha256": "o", "files": 2, "bytes": 1, "modifiedAt": "new"}),
]

_waiting := _job("launch", "ka", {"id": "1", "handed": true, "left": true, "session": "agent", "estimate": 100, "note": []})

test_the_runner_takes_a_launch_over_and_ends_it if {
	before := _aligning({"host": "job", "facts": [_waiting, _made[0]]})
	actions.findings == set() with input as before
	updates := actions.updates with input as _result_of(before, _made, {"time": 1030000, "layer": {"digest": "another sample's new pin"}})
	_written(updates, "run") == [{"time": 1030000, "launch": "1", "ended": true}]
	_written(updates, "receipt") == [{"time": 1030000, "inputs": {evidence.key(["mid"]): "m"}, "outputs": {evidence.key(["out/*"]): "o"}}]
	t.records(updates, "action-charge") == [{"stage": "action-charge", "payer": "agent", "layer": "project", "seconds": -70}]
}

test_a_run_that_the_first_release_began_gets_its_receipt if {
	updates := actions.updates with input as _result({"action": [0], "command": "k"}, [t.file("model", "new")], _managed("fit -n 16", _action))
	t.records(updates, "compliance-result")[0].receiptComplete
}

test_a_charge_reaches_the_budget if {
	charge := t.event("control", object.union(_pipeline, {"control": {"action": "charge", "layer": "project", "seconds": -70}}))
	_added(actions.updates) == [-70] with input as charge
}

test_a_run_on_stale_or_changing_input_is_not_complete[words] if {
	some [facts, words] in [[[_made[0], _gap({"kind": "never"})], "was stale"], [[t.file("mid", "earlier")], "mid changed during the run"]]
	receipt := t.records(actions.updates, "compliance-result")[0] with input as _result_of(_aligning({"facts": facts}), _made, {})
	receipt.receiptComplete == false
	contains(receipt.receiptError, words)
}

test_the_user_settles_a_run_that_died if {
	died := _job("run", "ka", {"ended": false, "launch": "", "note": [{"command": "ka"}]})
	t.says(actions.findings, "skillgate settle --failed") with input as _aligning({"host": "job", "facts": [died]})
	updates := actions.updates with input as _aligning({"host": "settle", "facts": [died]})
	_written(updates, "run")[0].ended
	[update.value.vouched | some update in updates; update.scope == "call"] == [true]
}

test_a_folder_is_hashed_as_a_set if {
	folder := [
		{"need": {"kind": "file", "path": "raw"}, "error": "not a regular file"},
		t.fact({"kind": "stat", "path": "raw"}, {"folder": true}),
		t.fact({"kind": "files", "path": "raw"}, {"sha256": "other"}),
	]
	pinned := {"files": [{"path": "raw", "role": "input", "sha256": "r"}]}
	t.says(actions.findings, "raw does not contain the pinned files") with input as _aligning({"facts": folder, "managed": {"action": pinned}})
}
