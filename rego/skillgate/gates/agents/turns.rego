package skillgate.gates.agents

import data.skillgate.lib.evidence
import data.skillgate.lib.finding

findings contains _in_layer(finding.deny("agent.turns", reason, "Make no further calls. Answer now with what you have, and say what is left."), layer) if {
	_calling
	some layer, limit in _turn_limits
	input.evidence.agent.profile.turns >= limit
	reason := sprintf("The sub-agent `%s` has used its %d turns (maxTurns).", [input.agent.type, limit])
}

updates contains evidence.add("agent", "profile", "turns", 1) if {
	input.event == "step"
	_turn_limits != {}
}

# A sub-agent that is resumed starts afresh.
updates contains evidence.drop("agent", "profile", name) if {
	input.event == "agent.start"
	some name in ["turns", "refusals"]
	input.evidence.agent.profile[name]
}

_turn_limits[""] := _held.grants.maxTurns

_turn_limits[layer] := policy.agents[_held.source].maxTurns if {
	some layer, policy in input.policies
	not _held.grants.maxTurns
}
