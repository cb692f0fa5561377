package skillgate.gates.actions

import data.skillgate.lib.cost
import data.skillgate.lib.evidence
import data.skillgate.lib.finding

findings contains finding.deny("action.cost", reason, "Ask the user to add that to the action in the policy.") if {
	some action in _launched
	lacking := cost.undeclared(action)
	lacking != []
	reason := sprintf("This action is expensive (%s), and does not declare %s.", [
		concat(", ", cost.reached(action)), concat(", ", lacking),
	])
}

findings contains finding.deny("action.budget", reason, "Ask the user whether to raise the budget in the policy.") if {
	some name, estimate in _estimates
	spent := object.get(input.evidence.session, ["spent", _spent_key(name)], 0)
	spent + estimate > input.policy.budget[name]
	reason := sprintf("%s estimated at %v %s, and the session has used %v of its budget of %v.", [
		_estimated, estimate, name, round(spent), input.policy.budget[name],
	])
}

findings contains finding.new("action.budget", "ask", reason, "Write each command out, without variables, or let the user approve this call.") if {
	_by_agent
	count(input.policy.budget) > 0
	some call in _calls
	call.hands.dynamic
	_may_be_action(call)
	reason := sprintf("What `%s` runs is only known at run time, so it cannot be counted against the budget.", [call.text])
}

_may_be_action(call) if _protected_text(call.text)

_may_be_action(call) if {
	some program in input.policy.index.protectRuns
	contains(call.text, program.name)
}

_estimated := "This action is" if {
	count(_launched) == 1
} else := sprintf("These %d actions are", [count(_launched)])

_estimates[name] := total if {
	some name in ["wallSeconds", "cpuSeconds", "outputBytes", "networkRequests"]
	total := sum([action.estimates[name] | some action in _launched])
	total > 0
}

updates contains evidence.on_pass(evidence.add("session", "spent", _spent_key(name), estimate)) if {
	_by_agent
	some name, estimate in _estimates
}

# Measured wall time replaces the estimate, once the end is known.
updates contains evidence.add("session", "spent", _spent_key("wallSeconds"), sum(_corrections)) if _corrections != []

_corrections := array.flatten([_own_correction, _refunds, _charges])

_own_correction := [correction |
	_by_agent
	_run.action != []
	_over
	not _left_to_runner
	correction := (_wall_ms / 1000) - _run.estimate
]

# The line has ended without reaching these.
_refunds := [refund |
	some key, launch in _finished_launches
	not _taken(key)
	not key in object.get(input.evidence.call.actions, [input.layer.name, "action"], [])
	refund := 0 - launch.estimate
]

_charges := [input.control.seconds | input.control.layer == input.layer.name]

# `skillgate run` has recorded this run itself.
_left_to_runner if {
	_my_launches[_run.command]
	_taken(_run.command)
}

_wall_ms := max([0, input.time - _run.started])

_spent_key(name) := concat(":", [input.layer.name, name])
