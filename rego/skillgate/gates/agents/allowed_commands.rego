package skillgate.gates.agents

import data.skillgate.lib.match
import data.skillgate.lib.text

# What of a command line the patterns in `tools` do not cover.

_unlisted_in_command contains sprintf("`%s`", [text.short(line)]) if some line in _unlisted_calls

_unlisted_in_command contains "a command that does not parse" if input.shell.unparsed

_unlisted_in_command contains "setting an environment variable before a call" if {
	some call in match.calls
	not call.script
	call.afterExport
}

_unlisted_in_command contains sprintf("a redirect to %s", [file.path]) if {
	input.shell
	_unlisted_calls == set()
	some file in input.writes
	not file.seq in _granted
	not regex.match(`^/dev/(null|stdout|stderr|tty|fd/\d+)$`, file.path)
	not _may_write(file)
	not _is_in_script(file)
}

_unlisted_calls contains _line(call) if {
	some call in match.calls

	# A script's own calls stand or fall with the call that runs it.
	not call.script
	not call.seq in _granted
	not _is_inert(call)
}

# A redirect is numbered just before its call.
_is_in_script(file) if _call_from(file.seq).script

_call_from(seq) := _by_seq[min({later | some later, _ in _by_seq; later >= seq})]

_may_write(file) if {
	some rule in _held.grants.tools
	some name in ["write", "edit"]
	_names_tool(rule, name)
	_reaches(rule, file)
}

_reaches(rule, _) if rule.specifier == ""

_reaches(rule, file) if _covers_file(rule, file)

_line(call) := concat(" ", array.concat(object.get(call, "env", []), [call.text]))

_has_plain_environment(call) if {
	every assignment in object.get(call, "env", []) {
		split(assignment, "=")[0] in data.skillgate.gates.agents.inertVariables
	}
}

# "./git log" is not "git log", and quoting makes no difference.
_spellings(call) := {_line(call)} | {spelling |
	_has_plain_environment(call)
	some spelling in [call.text, concat(" ", array.concat([split(call.text, " ")[0]], call.args))]
}

_matched contains call.seq if {
	some rule in _listed
	some call in match.calls
	some spelling in _spellings(call)
	regex.match(rule.command, spelling)
}

# Bash(npx jest:*) also covers the jest that npx runs.
_granted := _matched | graph.reachable(_wrapped, _matched)

_wrapped[call.seq] := {next.seq |
	next := _call_from(call.seq + 1)
	endswith(call.text, next.text)
} if {
	some call in input.shell.wrappers
}

_wrapped[call.seq] := set() if some call in input.shell.calls

_by_seq[call.seq] := call if some call in match.calls

_is_inert(call) if {
	startswith(call.text, call.program)
	_has_plain_environment(call)
	_does_nothing_itself(call)
}

_does_nothing_itself(call) if call.program in data.skillgate.gates.agents.inertPrograms

_does_nothing_itself(call) if {
	call.program in data.skillgate.gates.agents.plainWrappers
	call in input.shell.wrappers
}

_does_nothing_itself(call) if {
	call.program in data.skillgate.gates.agents.shells
	call.args[0] in {"-c", "-lc", "-ec"}
	call in input.shell.wrappers
}
