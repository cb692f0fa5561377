# METADATA
# description: |
#   Managed actions. A protected command runs only as it is registered, on its pinned files, after its checks, within its costs.
#   This file finds the action or the check that a call is; each rule id has a file beside it.
package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.finding
import data.skillgate.lib.help
import data.skillgate.lib.host
import data.skillgate.lib.text

_command := input.tool.command if input.event == "tool.before"

# The action that this call is about to run.
_action := input.policy.actions[_position]

_position := input.policy.index.actions[_command] if input.cwd == input.root

# The positions of the actions for which this call is a check.
_citing := input.policy.index.assertions[_command] if input.cwd == input.root

# What was noted before the call whose result this is.
_run := input.evidence.call.actions[input.layer.name]

# Positions mean nothing under another policy.
_ended := _run if {
	_run.policy == input.layer.digest
	evidence.ended
}

updates contains evidence.put("call", "actions", input.layer.name, run) if {
	_tracked
	run := {
		"policy": input.layer.digest,
		"started": input.time,
		"action": [_position | _action],
		"citing": [position | some position in _citing],
		"command": evidence.key([_command]),
		"pinned": _broken_pins == set(),
		"outputs": _outputs_before,
		"estimate": sum([seconds | seconds := _action.estimates.wallSeconds]),
	}
}

_tracked if _action

_tracked if _citing

findings contains finding.deny("action.unbound", reason, fix) if {
	input.policy.index.actions[_command]
	input.cwd != input.root
	reason := sprintf("This registered action only runs in the project root, and the shell is in %s.", [input.cwd])
	fix := sprintf("%s.", [host.run_in(input.root)])
}

findings contains finding.deny("action.unbound", reason, _registered_fix(word)) if {
	some line in _readings
	word := regex.find_n(input.policy.index.protect, line, 1)[0]
	not input.policy.index.actions[_command]
	not _citing
	not help.lone_question
	reason := sprintf("`%s` is protected: a command that mentions it must be a registered action, byte for byte.", [word])
}

_readings contains _command

_readings contains concat(" ", array.concat([call.program], call.args)) if {
	some call in input.shell.calls
	not call.script
}

_readings contains call.text if {
	some call in array.concat(input.shell.calls, object.get(input.shell, "wrappers", []))
	not call.script
}

_registered_fix(word) := sprintf("Run one of these exactly: %s. For anything else, ask the user to register it with `skillgate pin`.", [listed]) if {
	commands := [sprintf("`%s`", [action.command]) |
		some action in input.policy.actions
		contains(action.command, word)
	]
	commands != []
	listed := text.some_of(commands, count(commands))
} else := "Ask the user to register this command with `skillgate pin`."
