# METADATA
# description: Adds up the gates that an event reaches, then applies the off switches, observe mode and waivers.
package skillgate.main

import data.skillgate.lib.facts
import data.skillgate.lib.switches

# METADATA
# description: All that one evaluation gives. While there are needs, the rest is provisional.
# entrypoint: true
result := {"needs": needs, "findings": findings, "updates": updates, "context": context, "skills": skills}

# METADATA
# description: Only the needs while the gates have any, which spares the rest, and then the result.
# entrypoint: true
needs_or_result := {"needs": _open} if {
	_open != set()
} else := result

_open contains need if {
	some gate in _gates
	some need in data.skillgate.gates[gate].needs
	not facts.answered(need)
}

_open contains need if {
	input.custom
	some need in input.custom.needs
	not facts.answered(need)
}

needs contains need if some need in _open

needs contains facts.waivers if {
	_raised != set()
	not facts.answered(facts.waivers)
}

findings contains _muted(finding) if {
	some finding in _raised
	_is_heard(finding)
}

# Evidence is gathered while the gates are off, so that it is there when they come back on.
updates contains update if {
	some gate in _gates
	some update in data.skillgate.gates[gate].updates
}

updates contains update if {
	input.custom
	some update in _custom.updates
}

updates contains {"op": "record", "value": {"stage": "disabled", "by": off}} if {
	not input.layer
	off
}

context contains text if {
	some gate in _gates
	some text in data.skillgate.gates[gate].context
	not _silenced
}

context contains concat("\n- ", array.concat([head], _custom.context)) if {
	input.custom
	not _silenced
	not input.policy.mode == "observe"
	head := sprintf("The %s policy of skillgate says:", [input.layer.name])
}

skills := [skill |
	some gate in _gates
	some skill in data.skillgate.gates[gate].skills
	not off
]

# METADATA
# description: What switched the gates off; undefined while they are on.
off := switches.off

_silenced if {
	off
	not input.layer.locked
}

_is_heard(_) if not off

_is_heard(finding) if switches.is_locked(finding)

# The user's own command is answered, whatever is switched off.
_is_heard(finding) if finding.rule == "waiver.refused"

_raised contains _in_layer(finding) if {
	some gate in _gates
	some finding in data.skillgate.gates[gate].findings
}

_raised contains _in_layer(finding) if {
	input.custom
	some finding in _custom.findings
}

# A rule that starts with `input.custom` is passed over by OPA's index while there is none.
_custom := input.custom if not _kept_gates

# git's pre-push hook and a job have no agent's session, which every other gate, and a layer's own Rego, may go by.
_kept_gates := data.skillgate.main.sessionless[input.host]

_gates := [gate | some gate in input.gates; gate in _kept_gates] if {
	_kept_gates
} else := input.gates

_in_layer(finding) := object.union(finding, {"layer": input.layer.name}) if {
	input.layer
} else := finding

_muted(finding) := finding if {
	finding.rule == "waiver.refused"
} else := switches.muted(finding, "observe") if {
	_is_observed(finding)
} else := switches.muted(finding, "waived") if {
	switches.is_waived(finding.rule)
	_may_be_waived(finding)
} else := object.union(finding, {"reason": concat(" ", [finding.reason, _despite(finding)])}) if {
	switches.is_locked(finding)
} else := finding

_may_be_waived(finding) if not switches.is_locked(finding)

_may_be_waived(finding) if finding.rule in switches.failures

_despite(finding) := $"The {finding.layer} policy is locked, so `skillgate off` does not lift this, but the user can run `skillgate waive {finding.rule}`." if {
	off
	finding.rule in switches.failures
} else := $"The {finding.layer} policy is locked, so this applies even while the gates are off." if {
	off
} else := $"The {finding.layer} policy is locked, so the waiver does not lift this." if {
	switches.is_waived(finding.rule)
}

_is_observed(finding) if _mode(input.policies[finding.layer], finding.rule) == "observe"

# A failure may hide what an enforcing layer would say.
_is_observed(finding) if {
	not finding.layer
	not finding.rule in {"policy.invalid", "policy.stale", "engine.error"}
	switches.built_ins_observe
}

_is_observed(finding) if {
	finding.rule == "engine.error"
	switches.all_observe
}

_mode(policy, rule) := mode if {
	mode := policy.index.modes[rule]
} else := policy.mode
