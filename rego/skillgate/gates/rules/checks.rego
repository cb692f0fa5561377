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
	some runs in _by_proof
	run := max({[_nearness(other), other] | some other in runs})[1]
	note := object.union(run, {
		"tree": [tree.digest | tree := _tree_now(run)],
		"state": [tree.state | tree := _tree_now(run)],
	})
}

# The witness notes only the runs that it has been told of.
updates contains evidence.record("check-expected", {"seq": run.seq, "argv": run.argv, "cwd": run.cwd}) if {
	some run in _starting
	run.obstacle == ""
}

# An obstacle is final. A hidden status is not, since the witness may report it.
_starting contains run if {
	some attempt in _attempts
	_is_worth_noting(attempt)
	call := attempt.call
	checkout := match.checkout(_likely_folder(call))
	checkout != ""
	twins := _twins[[call.run.argv, object.get(call.run, "cwd", "")]]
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
		"words": evidence.words_key(call.run.argv),
		"cwd": object.get(call.run, "cwd", ""),
		"twins": twins.count,
		"isLast": call.seq == twins.last,
	}
}

_likely_folder(call) := input.cwd if {
	call.cwd == ""
} else := call.cwd

_same_words[[call.run.argv, object.get(call.run, "cwd", "")]] contains call.seq if {
	some candidate in _tool_calls
	call := candidate.call
}

_twins[words] := {"count": count(seqs), "last": max(seqs)} if some words, seqs in _same_words

_is_worth_noting(attempt) if {
	not _is_inner(attempt)
	_is_as_wanted(attempt)
}

# A true run of one check is no failed attempt at its like, such as the same check in another folder.
_is_worth_noting(attempt) if {
	not _is_inner(attempt)
	not attempt.call.seq in _true_runs
}

# A whole run among a script's other work never counts, but the agent should hear that.
_is_worth_noting(attempt) if {
	_is_inner(attempt)
	_is_as_wanted(attempt)
	not attempt.call.seq in _true_runs
}

_is_inner(attempt) if attempt.call.script

_is_inner(attempt) if attempt.followed

_true_runs contains seq if {
	some check in _check_calls
	not _is_inner(check)
	_is_as_wanted(check)
	some seq in _span(check.call)
}

_by_proof[[run.key, run.checkout]] contains run if some run in _starting

# Of two runs of one check in a line, the one that tells more is noted, or else the later.
_nearness(run) := [run.obstacle == "", object.get(run, "hidden", "") == "", plain, whole, run.seq] if {
	plain := object.get(run, "wider", false) == false
	whole := object.get(run, "chosen", false) == false
}

_obstacle(attempt) := "it runs among the other work of a script or a task, which may hide its exit status" if {
	_is_inner(attempt)
} else := fault.cause if {
	fault := array.concat(attempt.faults, attempt.variables)[0]
} else := attempt.place if {
	attempt.place != ""
} else := attempt.call.run.altered if {
	attempt.call.run.altered != ""
} else := "another call in the line may print the expected output" if {
	some other in input.shell.calls
	not _within(attempt.call, other.seq)
	contains(concat(" ", other.args), _proof(attempt.key).outputIncludes)
} else := sprintf("%s before it and %s after it may change files and then put them back", [first[1], last[1]]) if {
	[first, last] := _outermost_writers[attempt.key]
	first[0] < attempt.call.seq
	last[0] > object.get(attempt.call, "last", attempt.call.seq)
} else := ""

_outermost_writers[key] := [min(writers), max(writers)] if {
	some key, proof in input.policy.index.proofs
	writers := {[writer.seq, writer.what] | some writer in _writers(proof); not writer.seq in _in_tools}
}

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
