# METADATA
# description: |
#   Managed actions. A protected command runs only as it is registered, on its pinned files, after its checks, within its costs.
#   This file finds the actions or the check that a call is; each rule id has a file beside it.
package skillgate.gates.actions

import data.skillgate.lib.evidence

_command := input.tool.command if input.event == "tool.before"

# `skillgate run` is the host "job" for an action, and `skillgate settle` is the host "settle".
_by_runner if input.host == "job"

_by_user if input.host == "settle"

_by_agent if {
	not _by_runner
	not _by_user
}

_calls[call.seq] := call if {
	some [part, list] in [["shell", "calls"], ["shell", "wrappers"], ["followed", "calls"]]
	some call in input[part][list]
}

# The registered commands that the line gives to `skillgate run`, each with that `call`.
_handed contains object.union(entry, {"call": call}) if {
	_by_agent
	some entry in input.managed.handed
	call := _calls[entry.seq]
	call.cwd in {input.root, ""}
}

# The line does nothing else, so its status and its output are that command's.
_sole := entry if {
	count(_handed) == 1
	count([call | some call in _calls; not call.handed]) == 1
	some entry in _handed
	not entry.call.script
	not entry.call.detached
}

_whole if {
	_command
	input.cwd == input.root
}

# The action and the check whose result is this call's.
_own := input.managed.action if {
	_whole
} else := _sole.action

_check := input.managed.check if {
	_whole
} else := _sole.check

_launched contains _own

_launched contains entry.action if some entry in _handed

# The action whose files are judged now. Of several, each is judged by its own `skillgate run`, so that one does not stop the rest.
_action := _own if {
	_own
} else := [action | some action in _launched][0] if {
	count(_launched) == 1
}

# What was noted before the call whose result this is.
_run := input.evidence.call.actions[input.layer.name]

# The result shows the end of the action or the check itself.
_over if {
	_run.command
	evidence.ended
	not _outlasts(object.get(_run, "detached", ""))
}

# The same, where the note still means what it did. A new pin for one sample does not void the runs of the others.
_ended := _run if {
	_over
	_unchanged
}

_unchanged if _run.policy == input.layer.digest

_unchanged if {
	not input.managed.action.plain
	_run.definition == _definition(input.managed.action)
}

_ended_action := input.managed.action if _ended.action != []

_ended_check := input.managed.check if {
	_ended.policy == input.layer.digest
	_ended.citing != []
}

_subject := _own if {
	_own
} else := _check

_definition(action) := evidence.key([json.marshal(action)])

updates contains evidence.put("call", "actions", input.layer.name, _note) if not _by_user

_note := object.union_n([_origin, {
	"policy": input.layer.digest,
	"started": input.time,
	"command": _subject.key,
	"action": [_own.key | _own],
	"citing": [_check.key | _check],
	"definition": concat("", [_definition(_own) | _own]),
	"pinned": _broken_pins == set(),
	"stale": _gaps != [],
	"made": _made_hashes,
	"outputs": _outputs_before,
	"checks": _checks_passed,
	"estimate": sum([seconds | seconds := _own.estimates.wallSeconds]),
	"detached": _own_detached,
}])
