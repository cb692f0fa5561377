package skillgate.gates.actions

import data.skillgate.lib.evidence

# What becomes of a call's launches when its result comes.

_launches_key := concat(":", [input.layer.name, "launches"])

_launches := input.evidence.call.actions[_launches_key]

# A late result of a lost run must not free the run that replaced it.
_my_launches[key] := launch if {
	some key, _ in _launches
	launch := _job("launch", key)
	launch.call == _launch_id
}

_finished_launches[key] := launch if {
	some key, launch in _my_launches
	evidence.ended
	not _outlasts(_launches[key].detached)
}

# The host may also move a run to the background on its own.
updates contains _put_job("launch", key, object.union(launch, {"left": true})) if {
	some key, launch in _my_launches
	not _finished_launches[key]
}

updates contains _drop_launch(key) if some key, _ in _finished_launches

context contains _unfollowed(input.managed.action.command) if {
	not input.policy.mode == "observe"
	_run.action != []
	evidence.ended
	_my_launches[_run.command]
	not _finished_launches[_run.command]
}

_unfollowed(command) := sprintf("`%s` keeps running after its call, so it has no receipt (the record of its result) and stays pending. %s %s", [
	command,
	sprintf("When it has ended, ask the user to run `skillgate settle --succeeded %s`, or the same with --failed.", [_quoted(command)]),
	"A job's end is recorded by itself where the job calls a registered action through `skillgate run`.",
])
