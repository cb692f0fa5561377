package skillgate.gates.switches_test

import data.skillgate.gates.switches
import data.skillgate.testing_test as t

test_updates[name] if {
	some name, [given, want] in {
		"off": [t.event("control", {"control": {"action": "off", "session": true}}), {["set", "switches"]}],
		"on": [t.event("control", {"control": {"action": "on", "session": true}}), {["delete", "switches"]}],
		"waive": [t.event("control", {"control": {"action": "waive", "rule": "rule.x", "until": 5}}), {["set", "rules"]}],
	}
	t.changes(switches.updates) == want with input as given
}
