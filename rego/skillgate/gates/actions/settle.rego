package skillgate.gates.actions

import data.skillgate.lib.evidence

# `skillgate settle` is a call that runs nothing. It takes the note of the run that is under way, and its result is the user's word.

_unsettled if {
	_by_user
	_pending(_own.key)
}

_unsettled if {
	_by_user
	_open_launch(_own.key)
}

_unsettled_notes := _job("run", _own.key).note if {
	_under_way(_own.key)
} else := _open_launch(_own.key).note

updates contains evidence.put("call", "actions", input.layer.name, object.union(_unsettled_notes[0], {"detached": "", "vouched": true})) if _unsettled

updates contains _put_job("run", _own.key, {"time": input.time, "launch": launch, "ended": true}) if {
	_unsettled
	launch := concat("", [id | id := _job("launch", _own.key).id])
}

updates contains evidence.record("action-settled", {"command": _own.command}) if _unsettled
