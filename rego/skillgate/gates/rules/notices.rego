package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.host
import data.skillgate.lib.text

# A run that did not count is reported at once, with one cause and the agent's own line corrected. The later denial repeats it.

updates contains evidence.put("session", "missed", name, miss.report) if some name, miss in _missed

updates contains evidence.put("session", "toldOfParts", name, true) if {
	some name, _ in _missed
	_finished[name].chosen
}

context contains text.line(concat(" ", [miss.report, miss.fix])) if {
	some name, miss in _missed
	some rule in _or_none([owner | some owner in input.policy.rules; _finished[name].key in owner.require[_].proofs])
	_is_enforced(rule)
	not _is_known_already(name)
}

# Agents run part of a suite on purpose, and often.
_is_known_already(name) if {
	_finished[name].chosen
	input.evidence.session.toldOfParts[name]
}

_missed[name] := {"report": sprintf("A run of `%s` did not count: %s.", [_source(run.key), miss.cause]), "fix": miss.fix} if {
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
		"If the command itself writes there, ask the user to add the file to .gitignore or to the rule's `except`, or to set `rewrites` for a formatter.",
	])
} else := _unhashed(run) if {
	not _is_on_these_files(run)
}

_longest_line := 200

_mending(attempt, checkout) := sprintf("Run `%s` in %s.", [_source(attempt.key), _folder(_proof(attempt.key), checkout)]) if {
	attempt.place != ""
} else := sprintf("Run `%s`%s, with no other variable and nothing before it.", [_source(attempt.key), _where_wanted(attempt, checkout)]) if {
	count(attempt.variables) + count(object.get(attempt.call.run, "altered", "")) > 0
} else := sprintf("Run `%s`.", [replace(input.tool.command, _typed(attempt.call), _mended(attempt))]) if {
	not attempt.call.run.hidden
	count(input.tool.command) <= _longest_line
	not contains(input.tool.command, "\n")
	strings.count(input.tool.command, _typed(attempt.call)) == 1
} else := sprintf("Run `%s`%s, or `%s` to pipe it.", [alone.command, alone.where, _piped(attempt.call, alone.command)]) if {
	contains(attempt.call.run.hidden, "pipe")
	not input.settings.witness
	not lower(object.get(input.tool, "dialect", "")) in {"powershell", "pwsh"}
	alone := _alone(attempt, checkout)
} else := sprintf("Run `%s`%s as the whole command.", [alone.command, alone.where]) if {
	alone := _alone(attempt, checkout)
}

_where_wanted(attempt, checkout) := _where(_folder(_proof(attempt.key), checkout))

_typed(call) := concat(" ", array.concat(object.get(call, "env", []), [call.text]))

# A call that does not start its line may depend on what came before it, such as a cd.
_alone(attempt, checkout) := {"command": _mended(attempt), "where": ""} if {
	startswith(input.tool.command, _typed(attempt.call))
	count(attempt.call.text) <= _longest_line
} else := {"command": _source(attempt.key), "where": _where_wanted(attempt, checkout)}

# The call without the words that harm it, or else the policy's own command.
_mended(attempt) := trim_suffix(concat(" ", array.concat(object.get(attempt.call, "env", []), words)), " --") if {
	every fault in attempt.faults {
		fault.at
	}
	harmful := {i | some fault in attempt.faults; some i in fault.at}
	words := [word | some i, word in attempt.call.run.words; not i in harmful]
} else := _source(attempt.key)

# The agent's own pipe is kept where the line is no more than that.
_piped(call, command) := concat("", [trim_suffix(host.piped(command), " | tail"), pipe]) if {
	pipe := trim_prefix(input.tool.command, _typed(call))
	count(pipe) <= _longest_line
	regex.match(`^( 2>&1)? \| [^;&\n|]+$`, pipe)
} else := host.piped(command)
