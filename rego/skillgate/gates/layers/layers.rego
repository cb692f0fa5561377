# METADATA
# description: Reports the policy layers that do not load.
package skillgate.gates.layers

import data.skillgate.lib.evidence
import data.skillgate.lib.finding

findings contains finding.new("policy.invalid", _effect, reason, _fix) if {
	some layer in _broken
	reason := sprintf("The %s policy does not load: %s.", [layer.name, layer.error])
}

findings contains finding.new("policy.stale", "warn", reason, "Tell the user; `skillgate check` lists every problem.") if {
	some layer in input.layers
	layer.state == "stale"
	reason := sprintf("The %s policy no longer loads, so its last good version stays in force: %s.", [layer.name, layer.error])
}

_broken contains layer if {
	some layer in input.layers
	layer.state == "invalid"
}

default _effect := "deny"

# The way out must stay open, or the fix would name what is itself denied.
_effect := "warn" if {
	finding.failure_effect == "warn"
} else := "warn" if {
	_only_looks
} else := "ask" if {
	_only_repairs
}

_fix := "Let the user approve this call. Most others are denied until the policy loads or the gates are off." if {
	_effect == "ask"
} else := concat(" ", [
	"Run `skillgate check` by itself, which lists every problem, and tell the user.",
	"Whoever keeps that policy must correct it. Meanwhile `skillgate off`, sent by itself, asks the user to stop the gates.",
]) if {
	_may_hide_lock
} else := concat(" ", [
	"Run `skillgate check` by itself, which lists every problem.",
	"Then correct the policy in a call that does nothing else, or send `skillgate off` by itself. The user is asked about these two alone.",
])

updates contains evidence.record(concat("-", ["policy", layer.state]), fields) if {
	input.tool.kind == "shell"
	some layer in input.layers
	layer.state != "ok"
	fields := {"commandSha256": input.tool.digest, "reason": layer.error}
}
