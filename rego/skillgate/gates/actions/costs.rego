package skillgate.gates.actions

import data.skillgate.lib.cost
import data.skillgate.lib.evidence
import data.skillgate.lib.finding

findings contains finding.deny("action.cost", reason, "Ask the user to add that to the action in the policy.") if {
	lacking := cost.undeclared(_action)
	lacking != []
	reason := sprintf("This action is expensive (%s), and does not declare %s.", [
		concat(", ", cost.reached(_action)), concat(", ", lacking),
	])
}

findings contains finding.deny("action.budget", reason, "Ask the user whether to raise the budget in the policy.") if {
	some name, estimate in _action.estimates
	estimate > 0
	spent := object.get(input.evidence.session, ["spent", _spent_key(name)], 0)
	spent + estimate > input.policy.budget[name]
	reason := sprintf("This action is estimated at %v %s, and the session has used %v of its budget of %v.", [
		estimate, name, round(spent), input.policy.budget[name],
	])
}

updates contains evidence.on_pass(evidence.add("session", "spent", _spent_key(name), estimate)) if {
	some name, estimate in _action.estimates
	estimate > 0
}

# Measured wall time replaces the estimate.
updates contains evidence.add("session", "spent", _spent_key("wallSeconds"), (_wall_ms / 1000) - _run.estimate) if {
	_run.action != []
	evidence.ended
}

_wall_ms := max([0, input.time - _run.started])

_spent_key(name) := concat(":", [input.layer.name, name])
