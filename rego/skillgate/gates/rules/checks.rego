package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.finding
import data.skillgate.lib.match

# Before a check runs, this notes whether it can count, and hashes its bound files.

needs contains _tree(_proof(run.key), run.checkout) if {
	some run in _starting
	run.obstacle == ""
}

updates contains evidence.put("call", _key("checks"), _session_key(run.key, run.checkout), note) if {
	some run in _starting
	not _outdone(run)
	note := object.union(run, {
		"tree": [tree.digest | tree := _tree_now(run)],
		"state": [tree.state | tree := _tree_now(run)],
	})
}

# The witness notes only the runs that it has been told of.
updates contains evidence.record("check-expected", {"argv": run.argv, "cwd": run.cwd}) if {
	some run in _starting
	run.obstacle == ""
}

# An obstacle is final. A hidden status is not, since the witness may report it.
_starting contains run if {
	some attempt in _attempts
	not attempt.call.script
	not attempt.followed
	not _is_meant_for_another(attempt)
	call := attempt.call
	checkout := match.checkout(call.cwd)
	checkout != ""
	twins := sort([other.seq | some other in match.calls; [other.run.argv, other.run.cwd] == [call.run.argv, call.run.cwd]])
	run := {
		"key": attempt.key,
		"checkout": checkout,
		"seq": call.seq,
		"obstacle": _obstacle(attempt),
		"chosen": count([1 | some fault in attempt.faults; fault.chosen]) > 0,
		"hidden": object.get(call.run, "hidden", ""),
		"fix": _mending(attempt, checkout),
		"wider": attempt.wider,
		"decisive": object.get(call, "decisive", false),
		"recordsItself": _through_run(call),
		"argv": call.run.argv,
		"cwd": call.run.cwd,
		"twins": twins,
	}
}

# A true run of one check is no failed attempt at its like, such as the same check in another folder.
_is_meant_for_another(attempt) if {
	not _is_as_wanted(attempt)
	some other in _check_calls
	other.call.seq == attempt.call.seq
	_is_as_wanted(other)
}

# Of two runs of one check in a line, the one that is nearer to counting is noted, or else the later.
_outdone(run) if {
	some other in _starting
	[other.key, other.checkout] == [run.key, run.checkout]
	_nearness(other) > _nearness(run)
}

_nearness(run) := [run.obstacle == "", object.get(run, "hidden", "") == "", not_chosen, run.seq] if {
	not_chosen := object.get(run, "chosen", false) == false
}

_obstacle(attempt) := array.concat(attempt.faults, attempt.variables)[0].cause if {
	true
} else := attempt.place if {
	attempt.place != ""
} else := attempt.call.run.altered if {
	true
} else := "another call in the line may print the expected output" if {
	some other in input.shell.calls
	not _within(attempt.call, other.seq)
	contains(concat(" ", other.args), _proof(attempt.key).outputIncludes)
} else := sprintf("%s before it and %s after it may swap files in and out", [before.what, after.what]) if {
	swappers := {[writer.seq, writer] | some writer in _writers(_proof(attempt.key)); not _is_tool(writer.seq)}
	before := max({entry | some entry in swappers; entry[0] < attempt.call.seq})[1]
	after := min({entry | some entry in swappers; entry[0] > object.get(attempt.call, "last", attempt.call.seq)})[1]
} else := ""

default _through_run(_) := false

_through_run(call) if {
	some wrapper in input.shell.wrappers
	wrapper.program == "skillgate"
	endswith(wrapper.text, call.text)
}

# `skillgate run` cannot see the variables that the line set for it, and would record another check as this one.
findings contains finding.new(concat(".", ["rule", rule.id]), "ask", reason, fix) if {
	some check in _check_calls
	check.call.run.env
	check.variables != []
	_through_run(check.call)
	some rule in input.policy.rules
	some requirement in rule.require
	check.key in requirement.proofs
	reason := sprintf("This would record `%s` as passed, although it runs with other variables.", [_source(check.key)])
	fix := sprintf("Run `skillgate run -- %s` with nothing before it.", [_source(check.key)])
}
