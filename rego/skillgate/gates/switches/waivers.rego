package skillgate.gates.switches

import data.skillgate.lib.facts
import data.skillgate.lib.switches

# METADATA
# description: The waivers that hold now, each with the time at which it ends, for `status`.
# entrypoint: true
waivers[rule] := min({waiver.until} | {(waiver.from + limit) | limit := switches.waiver_limit(rule)}) if {
	some rule, waiver in facts.value(facts.waivers).rules
	switches.is_waived(rule)
}
