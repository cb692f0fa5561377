# METADATA
# description: Reports the policy layers that do not load.
package skillgate.gates.layers

import data.skillgate.lib.evidence
import data.skillgate.lib.finding

_fix := "Ask the user to correct it; `skillgate check` lists every problem, and `skillgate off` stops all gates."

findings contains finding.new("policy.invalid", finding.failure_effect, reason, _fix) if {
	some layer in input.layers
	layer.state == "invalid"
	reason := sprintf("The %s policy does not load: %s.", [layer.name, layer.error])
}

findings contains finding.new("policy.stale", "warn", reason, "Tell the user; `skillgate check` lists every problem.") if {
	some layer in input.layers
	layer.state == "stale"
	reason := sprintf("The %s policy no longer loads, so its last good version stays in force: %s.", [layer.name, layer.error])
}

updates contains evidence.record(concat("-", ["policy", layer.state]), fields) if {
	input.tool.kind == "shell"
	some layer in input.layers
	layer.state != "ok"
	fields := {"commandSha256": input.tool.digest, "reason": layer.error}
}
