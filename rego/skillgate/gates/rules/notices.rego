package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.host

# A run that did not count is reported at once, with one cause and the agent's own line corrected. The later denial repeats it.

updates contains evidence.put("session", "missed", name, miss) if some name, miss in _missed

context contains miss if {
	not input.policy.mode == "observe"
	some name, miss in _missed
	not _is_known_already(name)
}

# Agents run part of a suite on purpose, and often.
_is_known_already(name) if {
	_finished[name].chosen
	input.evidence.session.missed[name]
}

_missed[name] := sprintf("A run of `%s` did not count: %s. %s", [_source(run.key), miss.cause, miss.fix]) if {
	some name, run in _finished
	not run.recordsItself
	not _has_better_alternative(run)
	miss := _miss(run)
}

_has_better_alternative(run) if {
	some rule in input.policy.rules
	some requirement in rule.require
	run.key in requirement.proofs
	some other in _finished
	other.key in requirement.proofs
	_rank(other, requirement) > _rank(run, requirement)
}

_rank(run, requirement) := [count([1 | _verdict(run) in {true, false}]), _nearness(run), 0 - position] if {
	position := min({i | some i, key in requirement.proofs; key == run.key})
}

_miss(run) := {"cause": "another hook changed the command before it ran", "fix": _as_it_is(run)} if {
	input.result.rewritten
	_status(run) == null
} else := {"cause": run.obstacle, "fix": object.get(run, "fix", _as_it_is(run))} if {
	run.obstacle != ""
} else := {"cause": run.hidden, "fix": run.fix} if {
	_status(run) == null
	run.hidden != ""
} else := {"cause": "the host did not report its exit status", "fix": _as_it_is(run)} if {
	_status(run) == null
	not "ok" in object.keys(input.result)
} else := _shortfall(run) if {
	_status(run) == true
}

_as_it_is(run) := sprintf("Run `%s` as the whole command.", [_source(run.key)])

# Why a run that succeeded is no proof.
_shortfall(run) := {"cause": sprintf("its output did not include \"%s\"", [proof.outputIncludes]), "fix": _as_it_is(run)} if {
	proof := _proof(run.key)
	facts.value(_output(proof)) == false
} else := {"cause": sprintf("%s changed while the command ran", [_changed_files(tree)]), "fix": fix} if {
	not _is_on_these_files(run)
	tree := _tree_after(run)
	fix := concat(" ", [
		_as_it_is(run),
		"If the check itself writes there, tell the user: the file belongs in .gitignore or under `except`, and a formatter needs `rewrites`.",
	])
} else := {"cause": "the files that it is bound to could not be hashed", "fix": "Tell the user."} if {
	not _is_on_these_files(run)
}

_longest_line := 200

_mending(attempt, checkout) := sprintf("Run `%s`%s.", [_source(attempt.key), _where_else(attempt, checkout)]) if {
	attempt.place != ""
} else := sprintf("Run `%s` with nothing before it.", [_source(attempt.key)]) if {
	some _ in array.concat(attempt.variables, [why | why := attempt.call.run.altered])
} else := sprintf("Run `%s`.", [_in_line(attempt.call, _mended(attempt))]) if {
	attempt.faults != []
	not attempt.call.run.hidden
} else := sprintf("Run `%s`, or `%s` to pipe it.", [_mended(attempt), _piped(attempt)]) if {
	contains(attempt.call.run.hidden, "pipe")
	not input.settings.witness
	not lower(object.get(input.tool, "dialect", "")) in {"powershell", "pwsh"}
} else := sprintf("Run `%s` as the whole command.", [_mended(attempt)])

_where_else(attempt, checkout) := sprintf(" in %s", [_folder(_proof(attempt.key), checkout)])

# The call without the words that harm it, or else the policy's own command.
_mended(attempt) := concat(" ", array.concat(object.get(attempt.call, "env", []), words)) if {
	every fault in attempt.faults {
		fault.at
	}
	harmful := {i | some fault in attempt.faults; some i in fault.at}
	words := [word | some i, word in attempt.call.run.words; not i in harmful]
} else := _source(attempt.key)

_in_line(call, mended) := replace(input.tool.command, typed, mended) if {
	typed := concat(" ", array.concat(object.get(call, "env", []), [call.text]))
	count(input.tool.command) <= _longest_line
	strings.count(input.tool.command, typed) == 1
} else := mended

# The agent's own pipe is kept where the line is no more than that.
_piped(attempt) := concat("", [trim_suffix(host.piped(_mended(attempt)), " | tail"), pipe]) if {
	pipe := trim_prefix(input.tool.command, attempt.call.text)
	count(pipe) <= _longest_line
	regex.match(`^( 2>&1)? \| [^;&\n|]+$`, pipe)
} else := host.piped(_mended(attempt))
