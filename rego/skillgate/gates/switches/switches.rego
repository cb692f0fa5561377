# METADATA
# description: |
#   Keeps the user's switches and waivers. It objects to nothing.
#   Every event reaches it while the gates are off, so that main records the event as such.
package skillgate.gates.switches

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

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

updates contains object.union(evidence.put("shared", "rules", input.control.rule, waiver), {"doc": doc}) if {
	input.control.action == "waive"
	waiver := {"from": input.time, "until": input.control.until}
	doc := facts.waivers.doc
}
