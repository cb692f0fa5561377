# METADATA
# description: Says what the switches, the waivers and observe mode set aside, and what a lock keeps from them.
package skillgate.lib.switches

# METADATA
# description: The file or variable that switched the gates off, or "session"; undefined while they are on.
off := switch if {
	switch := input.settings.off
} else := "session" if {
	input.evidence.session.switches.off
}

# METADATA
# description: The names of the layers that are locked.
locked contains layer.name if {
	some layer in input.layers
	layer.locked
}

# METADATA
# description: Whether a finding, or a row of a gate's table, belongs to a locked layer.
is_locked(owned) if owned.layer in locked

# METADATA
# description: The ids of skillgate's own failures. A waiver lifts them under any lock, so that there is a way out.
failures := {"engine.error", "event.invalid"}

# METADATA
# description: The system layer only observes, and so do the built-in gates.
built_ins_observe if input.policies.system.mode == "observe"

# METADATA
# description: No rule at all would stop a call, so a failure need not either.
all_observe if {
	built_ins_observe
	every layer in input.layers {
		_only_observes(input.policies[layer.name])
	}
}

_only_observes(policy) if {
	policy.mode == "observe"
	not "enforce" in object.get(policy, ["index", "modes"], {})
}

# METADATA
# description: A finding that only allows, and says why.
muted(finding, why) := object.union(finding, {"effect": "allow", "muted": why, "would": finding.effect})
