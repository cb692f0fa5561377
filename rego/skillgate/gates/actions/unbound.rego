package skillgate.gates.actions

import data.skillgate.lib.finding
import data.skillgate.lib.help
import data.skillgate.lib.host
import data.skillgate.lib.match
import data.skillgate.lib.text

findings contains finding.deny("action.unbound", reason, sprintf("%s.", [host.run_in(input.root)])) if {
	some dir in _action_folders
	not dir in {input.root, ""}
	reason := sprintf("This registered action only runs in the project root, and the shell is in %s.", [dir])
}

findings contains finding.deny("action.unbound", reason, _registered_fix(word)) if {
	_unregistered
	some word in _mentioned
	reason := sprintf("`%s` is protected: a command that mentions it must be a registered action, byte for byte.", [word])
}

findings contains finding.deny("action.unbound", reason, _registered_fix(word)) if {
	_unregistered
	some [word, call] in _protected_runs
	not word in _mentioned
	reason := sprintf("`%s` is protected, and %s runs it: only a registered action may, byte for byte.", [word, _runner_of(call)])
}

_action_folders contains input.cwd if {
	_command
	input.managed.action
}

_action_folders contains _calls[entry.seq].cwd if {
	some entry in input.managed.handed
	entry.action
}

_unregistered if {
	_command
	not input.managed.action
	not _check
	not help.lone_question
}

# `skillgate run` answers for a registered command, and for one that is only known by then.
_gated contains _calls[entry.seq] if some entry in input.managed.handed

_gated contains call if {
	some call in _calls
	call.hands.dynamic
}

_gated_seqs contains seq if {
	some gated in _gated
	some seq in numbers.range(gated.seq, gated.last)
}

_free_calls contains call if {
	some call in _calls
	not call.seq in _gated_seqs
}

# A wrapper's text holds that of what it runs.
_holds_gated(call) if {
	some gated in _gated
	call.seq < gated.seq
	gated.seq <= call.last
}

_holds_gated(call) if {
	some gated in _gated
	call.seq < gated.seq
	endswith(call.text, gated.text)
}

_mentioned contains word if {
	some line in _readings
	word := _protected_text(line)
}

_protected_text(line) := regex.find_n(input.policy.index.protect, line, 1)[0] if not match.on_windows

# There a text counts in any letter case and with either slash. It is named as the policy has it.
_protected_text(line) := [word | some word in input.policy.protect; match.folded(word) == found][0] if {
	match.on_windows
	found := regex.find_n(lower(replace(input.policy.index.protect, `\\`, "/")), match.folded(line), 1)[0]
}

_readings contains _command if _gated == set()

_readings contains line if {
	input.policy.index.protect
	some call in _free_calls
	not call.script
	not call in object.get(input, ["followed", "calls"], [])
	not _holds_gated(call)
	some line in [call.text, _unquoted(call)]
}

_unquoted(call) := concat(" ", array.concat([call.program], call.args))

# In a script, a protected text counts where it names what a call runs. A script may print or copy the file.
_protected_runs contains [word, call] if {
	some call in _free_calls
	call.script
	not _only_looks(call)
	word := _protected_text(_unquoted(call))
	some name in _names(call)
	_share_text(word, name)
}

_protected_runs contains [program.source, call] if {
	some program in input.policy.index.protectRuns
	some call in _free_calls
	not _only_looks(call)
	_runs(call, program)
}

_names(call) := {name | some name in object.filter(call, ["program", "runs"]); name != ""} | _scripts(call)

_scripts(call) := {call.operands[0] | call.runs} | {operand |
	call.program in data.skillgate.gates.actions.interpreters
	some operand in array.concat(object.get(call, "operands", []), object.get(call, "values", []))
}

_share_text(word, name) if contains(match.folded(name), match.folded(word))

_share_text(word, name) if match.folded(name) in split(match.folded(word), " ")

_runs(call, program) if {
	match.folded(program.name) in {match.folded(call.program), object.get(call, "family", "")}
	_starts_with(object.get(call, "operands", []), program.operands)
}

_runs(call, program) if {
	_starts_with(array.slice(call.operands, 1, count(call.operands)), program.operands)
	some script in _scripts(call)
	_base(script) == _base(program.name)
}

# An option or a sub-command may name the script, as with R.
_runs(call, program) if {
	program.operands == []
	_base(call.runs) == _base(program.name)
}

# A container's options and image hide where its command starts. A script there is a call of its own, and may also be only read.
_runs(call, program) if {
	call.program in {"docker", "podman"}
	call.mayWrap
	not contains(program.name, ".")
	some position, arg in call.args
	arg == program.name
	_starts_with(array.slice(call.args, position + 1, count(call.args)), program.operands)
}

# A shell that reads the script from its input names it nowhere.
_runs(call, program) if {
	program.operands == []
	_base(call.script) == _base(program.name)
	not _named_as_script(program.name)
}

_named_as_script(name) if {
	some call in _calls
	name in object.filter(call, ["program", "runs"])
}

_base(path) := regex.replace(match.folded(path), `^.*[/\\]`, "")

_starts_with(words, start) if array.slice(words, 0, count(start)) == start

_only_looks(call) if call.idle

_only_looks(call) if {
	call.runs
	call.args[0] in {"-n", "--test-only"}
	not call.last
	call.program in {"sh", "bash", "zsh", "dash", "ksh", "sbatch"}
}

_runner_of(call) := sprintf("`%s` in %s", [text.short(call.text), trim_prefix(call.script, concat("", [input.root, "/"]))]) if {
	call.script
} else := sprintf("`%s`", [text.short(call.text)])

_registered_fix(word) := sprintf("Send `%s` as a call of its own. %s", [command, _inside_fix(command)]) if {
	command := [command | some command in input.managed.inner; contains(command, word)][0]
} else := concat(" ", [exactly, _inside_fix(examples.commands[0]), "For anything else, ask the user to register it with `skillgate pin`."]) if {
	examples := input.policy.index.examples[word]
	examples.total > 0
	listed := text.some_of([sprintf("`%s`", [command]) | some command in examples.commands], examples.total)
	exactly := sprintf("Run one of these exactly: %s.", [listed])
} else := "Ask the user to register this command with `skillgate pin`."

_inside_fix(command) := sprintf("In a script, a loop, a batch job or the background, write it as `%s`.", [_through_run(command)])

_through_run(command) := sprintf("skillgate run -- %s", [command]) if {
	regex.match(`^[\w ./,:=+@%-]*$`, command)
} else := sprintf("skillgate run -- %s", [_quoted(command)])

_quoted(command) := sprintf("'%s'", [replace(command, "'", `'\''`)])
