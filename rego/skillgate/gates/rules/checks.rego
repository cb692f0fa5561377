package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.finding
import data.skillgate.lib.match

# Before a check runs, this notes whether its success will count, and hashes its bound files.

needs contains _tree(_proof(run.key), run.checkout) if {
	some run in _starting
	run.obstacle == ""
}

updates contains evidence.put("call", _key("checks"), _session_key(run.key, run.checkout), note) if {
	some run in _starting
	not _outdone(run)
	note := object.union(run, {"tree": [tree.digest | tree := _tree_now(run)]})
}

_starting contains run if {
	some check in _check_calls
	not check.call.script
	not check.followed
	checkout := match.checkout(check.call.cwd)
	checkout != ""
	run := {
		"key": check.key,
		"checkout": checkout,
		"seq": check.call.seq,
		"obstacle": _obstacle(check.call, _proof(check.key), checkout),
		"decisive": object.get(check.call, "decisive", false),
		"recordsItself": _through_run(check.call),
	}
}

# Of two runs of one check in a line, the one that counts is noted, or else the later.
_outdone(run) if {
	some other in _starting
	[other.key, other.checkout] == [run.key, run.checkout]
	[other.obstacle == "", other.seq] > [run.obstacle == "", run.seq]
}

_obstacle(call, proof, checkout) := sprintf("it ran in %s, not in %s", [call.cwd, _folder(proof, checkout)]) if {
	call.cwd != _folder(proof, checkout)
} else := "its variables were not those of the policy's command" if {
	not _same_environment(call, proof)
} else := call.obstacle if {
	call.obstacle
} else := "another call in the line may print the expected output" if {
	some other in input.shell.calls
	not _within(call, other.seq)
	contains(concat(" ", other.args), proof.outputIncludes)
} else := "calls that may write files stand on both sides of it" if {
	{earlier | some writer in _writers(proof); earlier := writer.seq < call.seq} == {true, false}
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
	check.call.env
	_through_run(check.call)
	not _same_environment(check.call, _proof(check.key))
	some rule in input.policy.rules
	some requirement in rule.require
	check.key in requirement.proofs
	reason := sprintf("This would record `%s` as passed, although it runs with other variables.", [_source(check.key)])
	fix := sprintf("Run `skillgate run -- %s` with nothing before it.", [_source(check.key)])
}
