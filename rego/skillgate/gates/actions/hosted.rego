package skillgate.gates.actions

import data.skillgate.lib.evidence

# The session lists the runs that its host keeps, which end with that host.
updates contains evidence.on_pass(evidence.put("session", "running", _running_key(_own.key), run)) if {
	_launching[_own.key].detached == ""
	run := {"call": input.call, "key": _own.key}
}

updates contains evidence.drop("session", "running", _running_key(_run.command)) if {
	evidence.ended
	input.evidence.session.running[_running_key(_run.command)].call == input.call
}

updates contains evidence.drop("session", "running", "") if input.event == "session.end"

updates contains _drop_launch(key) if {
	some key in _ending_with_host
	_job("launch", key).call == evidence.key([input.session, input.evidence.session.running[_running_key(key)].call])
}

_tracked_keys contains key if some key in _ending_with_host

_ending_with_host contains run.key if {
	input.event == "session.end"
	some run in input.evidence.session.running
}

_running_key(command) := concat(":", [input.layer.name, command])
