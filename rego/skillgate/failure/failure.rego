# METADATA
# description: What happens when skillgate cannot judge a call. What can change things is denied, and the rest is warned about.
package skillgate.failure

import data.skillgate.lib.finding
import data.skillgate.lib.switches

# METADATA
# description: The decision when the engine itself has failed, or the event is malformed.
# entrypoint: true
result := {"findings": _findings}

_findings contains finding.deny("event.invalid", reason, "Correct the event and send it again.") if {
	input.failure.rule == "event.invalid"
	not switches.off
	reason := sprintf("The event is malformed: %s.", [input.failure.cause])
}

_findings contains finding.new("engine.error", finding.failure_effect, reason, fix) if {
	input.failure.rule == "engine.error"
	not switches.off
	reason := sprintf("skillgate could not judge this: %s.", [input.failure.cause])
	fix := "If the cause names no remedy, tell the user: `skillgate status` shows more, and `skillgate off` stops all gates."
}
