# METADATA
# description: |
#   Keeps the user's switches and waivers. It objects only to a waiver that would not work as given.
#   Every event reaches it while the gates are off, so that main records the event as such.
package skillgate.gates.switches

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.switches

findings contains finding.deny("waiver.refused", reason, "Ask whoever keeps that policy to change it.") if {
	_length > 0
	not input.control.rule in switches.failures
	some layer in input.control.owners
	every owner in input.control.owners {
		owner in switches.locked
	}
	reason := $"{input.control.rule} belongs to the {layer} policy, which is locked, so no waiver lifts it."
}

findings contains finding.deny("waiver.refused", $"The policy limits a waiver to {limit}.", $"Give `--for {limit}`, or less.") if {
	switches.exceeds_limit(input.control.rule, _length)
	switches.waiver_limit(input.control.rule) > 0
	limit := _duration(switches.waiver_limit(input.control.rule))
}

findings contains finding.deny("waiver.refused", "The policy allows no waivers.", "Ask whoever keeps it to raise `maxWaiver`.") if {
	_length > 0
	switches.waiver_limit(input.control.rule) == 0
}

updates contains evidence.put("session", "switches", "off", true) if {
	input.control.session
	input.control.action == "off"
}

updates contains evidence.drop("session", "switches", "off") if {
	input.control.session
	input.control.action == "on"
}

updates contains evidence.record("switch", {"enabled": input.control.action == "on"}) if {
	input.control.action in {"on", "off"}
}

updates contains object.union(evidence.put("shared", "rules", input.control.rule, waiver), {"doc": _document}) if {
	input.control.action == "waive"
	findings == set()
	waiver := {"from": input.time, "until": input.control.until}
}

_length := input.control.until - input.time

# A malformed event shows no project.
_document := "waivers/" if {
	input.control.rule == "event.invalid"
} else := facts.waivers.doc

_duration(milliseconds) := $"{milliseconds / 3600000}h" if {
	milliseconds % 3600000 == 0
} else := $"{milliseconds / 60000}m" if {
	milliseconds % 60000 == 0
} else := $"{milliseconds / 1000}s"
