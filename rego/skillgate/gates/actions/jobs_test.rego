package skillgate.gates.actions_test

import data.skillgate.gates.actions
import data.skillgate.lib.evidence
import data.skillgate.testing_test as t

_checked_align := object.union(_align, {"assertions": [{"command": "ok a", "outputIncludes": "OK"}]})

_ok_key := evidence.key(["project", "ok a", "OK"])

_ok_run(scope, fields) := t.fact({"kind": "evidence", "scope": scope, "doc": doc}, {"proof": {"run": run}}) if {
	doc := sprintf({"session": "checked/%s", "shared": "cluster/checked/%s//p"}[scope], [_ok_key])
	run := object.union({"time": 5, "policy": "v1", "passed": true, "made": {evidence.key(["mid"]): "m"}}, fields)
}

_needing_check(facts, fields) := _aligning(object.union({"managed": {"action": _checked_align}, "facts": array.concat([_made[0]], facts)}, fields))

test_the_later_run_of_a_check_counts[name] if {
	some name, [facts, want] in {
		"the session's": [[_ok_run("session", {})], set()],
		"the project's": [[_ok_run("shared", {})], set()],
		"a later failure": [[_ok_run("session", {}), _ok_run("shared", {"time": 6, "passed": false})], {"action.proof"}],
		"on another input": [[_ok_run("session", {"made": {evidence.key(["mid"]): "old"}})], {"action.proof"}],
	}
	t.rules(actions.findings) == want with input as _needing_check(facts, {})
}

test_a_job_takes_its_checks_through_a_long_queue if {
	handing := {"managed": {"handed": [{"seq": 1, "action": _checked_align}]}, "facts": [_made[0], _ok_run("session", {})]}
	launch := _written(actions.updates, "launch")[0] with input as _submitted(handing)
	later := {"host": "job", "session": "job", "time": 90000000}
	actions.findings == set() with input as _needing_check([_job("launch", "ka", launch)], later)
	t.says(actions.findings, "`skillgate run -- ok a` first") with input as _needing_check([], later)
}

test_a_line_may_hand_over_the_check_with_its_action if {
	both := {"managed": {"handed": [{"seq": 1, "action": _checked_align}, {"seq": 1, "check": {"command": "ok a"}}]}}
	actions.findings == set() with input as _submitted(both)
}

test_several_jobs_are_charged_together if {
	two := {"managed": {"handed": [{"seq": 1, "action": _align}, {"seq": 1, "action": object.union(_align, {"key": "kb"})}]}}
	t.says(actions.findings, "These 2 actions are estimated at 200") with input as _submitted(object.union(two, {"policy": {"budget": {"wallSeconds": 150}}}))
}

_foreground := _handing({}, false, {"managed": {"handed": [{"seq": 1, "action": _align}]}, "facts": [_made[0]]})

test_a_foreground_skillgate_run_gets_one_receipt if {
	result := {"managed": {"action": _align}}
	count(t.records(actions.updates, "compliance-result")) == 1 with input as _result_of(_foreground, _made, result)
	some launch in _written(actions.updates, "launch") with input as _foreground
	taken := array.concat(_made, [_job("run", "ka", {"launch": launch.id, "ended": true})])
	t.records(actions.updates, "compliance-result") == [] with input as _result_of(_foreground, taken, result)
}

test_an_action_that_its_line_never_reached_costs_nothing if {
	among_others := object.union(_foreground, {"shell": {"calls": [t.call(3, "false")]}})
	_added(actions.updates) == [-100] with input as _result_of(among_others, [], {})
}

test_a_job_that_is_refused_at_its_start_has_ended if {
	updates := actions.updates with input as _aligning({"host": "job", "facts": [_waiting]})
	[update.value.ended | some update in updates; update.on == "deny"; update.section == "job"] == [true]
	t.records(updates, "action-charge")[0].seconds == -100
}

test_a_launch_without_a_result_lasts_one_turn[turn] if {
	some [turn, want] in [[0, {"action.pending"}], [-1, set()]]
	t.rules(actions.findings) == want with input as _aligning({"facts": [_job("launch", "ka", {"id": "1", "session": "s", "turn": turn})]})
}

test_a_run_in_the_background_ends_with_its_host if {
	ending := t.event("session.end", object.union(_pipeline, {
		"evidence": {"session": {"running": {"project:ka": {"call": "c", "key": "ka"}}}},
		"facts": [_job("launch", "ka", {"call": evidence.key(["s", "c"]), "left": true})],
	}))
	_written(actions.updates, "launch") == ["dropped"] with input as ending
}

test_the_user_settles_a_launch if {
	launched := _job("launch", "ka", {"id": "1", "left": true, "note": [{"command": "ka"}]})
	_written(actions.updates, "run")[0].launch == "1" with input as _aligning({"host": "settle", "facts": [launched]})
}

test_a_wrapped_action_is_told_of_skillgate_run if {
	line := _line("x", {"calls": [_sh(1, "sh align.sh a", {})]}, {"managed": {"inner": ["sh align.sh a"]}})
	t.says(actions.findings, "`skillgate run -- sh align.sh a`") with input as line
}

test_a_gathered_input_is_hashed_as_one_set if {
	gathering := {"files": [{"path": "out/{s}", "role": "input", "from": "align", "of": "ka"}]}
	{"kind": "files", "path": "out/{s}", "layer": "project", "of": "ka"} in actions.needs with input as _aligning({"managed": {"action": gathering}})
}

test_a_folder_or_a_glob_is_stamped_before_the_run[fact] if {
	need := {"kind": "stat", "path": "out/*"}
	some fact in [t.fact(need, {"folder": true}), {"need": need, "missing": true}]
	{"kind": "files.stat", "path": "out/*"} in actions.needs with input as _aligning({"facts": [fact]})
}
