# METADATA
# description: Adds up the gates that an event reaches, then applies the off switches, observe mode and waivers.
package skillgate.main

import data.skillgate.lib.facts
import data.skillgate.lib.switches

# METADATA
# description: All that one evaluation gives. While there are needs, the rest is provisional.
# entrypoint: true
result := {"needs": needs, "findings": findings, "updates": updates, "context": context, "skills": skills}

needs contains need if {
	some gate in _gates
	some need in data.skillgate.gates[gate].needs
	not facts.answered(need)
}

needs contains need if {
	some need in input.custom.needs
	not facts.answered(need)
}

needs contains facts.waivers if {
	_raised != set()
	not facts.answered(facts.waivers)
}

findings contains _muted(finding) if {
	some finding in _raised
	not off
}

# Evidence is gathered while the gates are off, so that it is there when they come back on.
updates contains update if {
	some gate in _gates
	some update in data.skillgate.gates[gate].updates
}

updates contains update if some update in _custom.updates

updates contains {"op": "record", "value": {"stage": "disabled", "by": off}} if {
	not input.layer
	off
}

context contains text if {
	some gate in _gates
	some text in data.skillgate.gates[gate].context
	not off
}

context contains concat("\n- ", array.concat([head], _custom.context)) if {
	not off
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

_raised contains _in_layer(finding) if {
	some gate in _gates
	some finding in data.skillgate.gates[gate].findings
}

_raised contains _in_layer(finding) if some finding in _custom.findings

_custom := input.custom if not _kept_gates

# git's pre-push hook and a job have no agent's session, which every other gate, and a layer's own Rego, may go by.
_kept_gates := data.skillgate.main.sessionless[input.host]

_gates := [gate | some gate in input.gates; gate in _kept_gates] if {
	_kept_gates
} else := input.gates

_in_layer(finding) := object.union(finding, {"layer": input.layer.name}) if {
	input.layer
} else := finding

_muted(finding) := _mute(finding, "observe") if {
	_mode(input.policies[finding.layer], finding.rule) == "observe"
} else := _mute(finding, "waived") if {
	waiver := facts.value(facts.waivers).rules[finding.rule]
	waiver.from <= input.time
	input.time < waiver.until
} else := finding

_mode(policy, rule) := mode if {
	mode := policy.index.modes[rule]
} else := policy.mode

_mute(finding, why) := object.union(finding, {"effect": "allow", "muted": why, "would": finding.effect})
