package skillgate.gates.actions

import data.skillgate.lib.evidence

# `skillgate run` takes over the agent's launch, if there is one, and sees the run to its end.

default _taken_over := {}

_taken_over := _open_launch(_own.key) if _mine_to_take(_own.key)

updates contains evidence.on_pass(_put_job("run", _own.key, run)) if {
	_by_runner
	run := {
		"call": input.call,
		"time": input.time,
		"launch": _last_launch(_own.key),
		"ended": false,
		"note": [_note],
		"payer": object.filter(_taken_over, ["session", "estimate"]),
	}
}

# A job that is refused when it starts has ended too, and has cost nothing.
updates contains evidence.on_deny(_put_job("run", _own.key, {"time": input.time, "launch": _taken_over.id, "ended": true}))

updates contains evidence.on_deny(_charge(_taken_over, 0))

updates contains _put_job("run", _run.command, {"time": input.time, "launch": _my_run.launch, "ended": true})

updates contains _charge(_my_run.payer, _wall_ms / 1000)

# A launch that an earlier run took over must stay taken.
_last_launch(key) := _taken_over.id if {
	_mine_to_take(key)
} else := _job("run", key).launch if {
	_taken(key)
} else := ""

_my_run := run if {
	_by_runner
	_over
	run := _job("run", _run.command)
	run.call == input.call
}

# Only a decision in the agent's session can change its budget, so `skillgate run` passes this on.
_charge(payer, seconds) := evidence.record("action-charge", {"payer": payer.session, "layer": input.layer.name, "seconds": seconds - payer.estimate})
