package skillgate.gates.actions

import data.skillgate.lib.evidence

# How a call may outlast its line: "submitted" if a failure of the line means that nothing was started, else "background".

_detached_how(calls) := "" if {
	calls == set()
} else := "submitted" if {
	some submitter in _deciding_submitters
	every call in calls {
		call.seq >= submitter.seq
	}
} else := "background"

_deciding_submitters contains call if {
	some call in _calls
	call.decisive
	call.detached == "submitted"
}

_outlasts("background")

_outlasts("submitted") if not evidence.failed

_own_detached := _detached_how({call |
	_own
	some call in _calls
	call.detached
	not _only_watches(call)
})

_only_watches(call) if {
	call.script
	call.detached == "background"
	call.program in data.skillgate.gates.actions.watchers
}

# By key, how this call launches each action. One that only submits others leaves the waiting to them.
_launching[_own.key] := {"handed": _own in _handed_actions, "detached": _own_detached} if {
	_by_agent
	_handed_actions - {_own} == set()
}

_launching[action.key] := {"handed": true, "detached": _detached_how(object.get(_detached_calls, action.key, set()))} if {
	some action in _handed_actions
	not _is_own(action)
}

_is_own(action) if action == _own

_handed_actions contains entry.action if some entry in _handed

_detached_calls[entry.action.key] contains entry.call if {
	some entry in _handed
	entry.call.detached
}

_launch_id := evidence.key([input.session, input.call])

updates contains evidence.on_pass(_put_job("launch", action.key, launch)) if {
	some action in _launched
	launch := {
		"id": evidence.key([_launch_id, sprintf("%d", [input.time])]),
		"call": _launch_id,
		"session": input.session,
		"turn": evidence.turn,
		"time": input.time,
		"handed": _launching[action.key].handed,
		"left": object.get(input.tool, "background", false),
		"estimate": action.estimates.wallSeconds,
		"definition": _definition(action),
		"proofs": _proofs_of(action),
		"note": [_note | action == _own],
	}
}

updates contains evidence.put("call", "actions", _launches_key, _launching) if _launching != {}
