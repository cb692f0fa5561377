# METADATA
# description: |
#   What happens when skillgate cannot judge a call. What can change things is denied, and the rest is warned about.
#   The way out is a switch or a waiver. Under a lock, either needs the locked layers to be judged by themselves first,
#   or a failure that is easy to bring about would lift their rules. If that fails too, only the waiver is left.
package skillgate.failure

import data.skillgate.lib.evidence
import data.skillgate.lib.finding
import data.skillgate.lib.switches

# METADATA
# description: The decision when the engine itself has failed, or the event is malformed.
# entrypoint: true
result := {"findings": _findings, "needs": _needs, "updates": _updates}

_needs contains {"kind": "lockedLayers"} if {
	_rule == "engine.error"
	_binds
	_is_set_aside
	not switches.all_observe
	not input.lockedLayers
}

_findings contains found if some found in input.lockedLayers.findings

_findings contains finding.new("engine.error", "warn", reason, "Tell the user; `skillgate doctor` shows more.") if {
	input.lockedLayers.withoutEvidence
	reason := $"Until skillgate works again, it cannot tell what has been done before this call: {input.failure.cause}."
	some found in input.lockedLayers.findings
	found.effect in {"ask", "deny"}
}

_findings contains _failure if {
	not _is_set_aside
	not switches.all_observe
}

_findings contains _failure if {
	_binds
	not input.lockedLayers
	not switches.is_waived(_rule)
	not switches.all_observe
}

_findings contains switches.muted(_failure, "waived") if switches.is_waived(_rule)

_findings contains switches.muted(_failure, "observe") if {
	switches.all_observe
	not _is_set_aside
}

_updates contains evidence.record("disabled", {"by": switches.off})

_updates contains evidence.record("switch", {"enabled": input.control.action == "on"}) if {
	input.control.action in {"on", "off"}
	not input.control.session
}

_rule := input.failure.rule

# A lock is about the agent's events, not the user's commands.
_binds if {
	switches.locked != set()
	not input.control
}

_is_set_aside if switches.off

_is_set_aside if switches.is_waived(_rule)

_failure := finding.deny(_rule, $"The event is too large: {input.failure.cause}.", "Send less in one call.") if {
	input.failure.tooLarge
} else := finding.deny(_rule, $"The event is malformed: {input.failure.cause}.", _event_fix) if {
	_rule == "event.invalid"
} else := finding.new("engine.error", finding.failure_effect, $"skillgate could not judge this: {input.failure.cause}.", _engine_fix)

default _event_fix := "Correct the event and send it again."

_event_fix := $"Correct the event and send it again, or tell the user: {_under_lock}" if _binds

_engine_fix := $"If that does not say what to do, tell the user: {_way_out}"

default _way_out := "`skillgate status` shows more, and `skillgate off` stops all gates."

_way_out := _under_lock if {
	_binds
	switches.off
} else := "`skillgate status` shows more, and `skillgate off` stops all gates but the locked rules." if {
	_binds
}

_under_lock := $"the {min(switches.locked)} policy is locked, so only `skillgate waive {_rule}` lets such calls through, and that is recorded."
