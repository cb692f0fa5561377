package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.finding

findings contains finding.deny("action.pending", "This action is still running from an earlier call.", fix) if {
	_action
	_in_flight(input.evidence.session.running[_running_key(evidence.key([_command]))])
	fix := "Wait for its result. If that run was lost, tell the user: their next message frees a foreground run."
}

updates contains evidence.on_pass(evidence.put("session", "running", _running_key(evidence.key([_command])), run)) if {
	_action
	run := {"call": input.call, "turn": evidence.turn, "background": object.get(input.tool, "background", false)}
}

# The host may move a run to the background on its own.
updates contains evidence.put("session", "running", _running_key(_run.command), object.union(_own_run, {"background": true})) if {
	input.tool.background
}

updates contains evidence.drop("session", "running", _running_key(_run.command)) if {
	_own_run
	evidence.ended
}

# A host's background jobs end with it.
updates contains evidence.drop("session", "running", "") if input.event == "session.end"

_running_key(command) := concat(":", [input.layer.name, command])

# A late result of a lost run must not free the run that replaced it.
_own_run := run if {
	run := input.evidence.session.running[_running_key(_run.command)]
	run.call == input.call
}

_in_flight(run) if run.background

_in_flight(run) if run.turn == evidence.turn
