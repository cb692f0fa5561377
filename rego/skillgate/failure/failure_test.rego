package skillgate.failure_test

import data.skillgate.failure
import data.skillgate.testing_test as t

_failure := {"rule": "engine.error", "cause": "the disk is full"}

test_what_can_change_things_is_denied[kind] if {
	some kind, effect in {"shell": "deny", "write": "deny", "other": "deny", "read": "warn", "skill": "warn"}
	some finding in failure.result.findings with input as t.event("tool.before", {"tool": {"kind": kind}, "failure": _failure})
	finding.effect == effect
	t.says({finding}, "the disk is full")
}

test_a_malformed_event_is_denied if {
	some finding in failure.result.findings with input as t.event("invalid", {"failure": {"rule": "event.invalid", "cause": "x"}})
	[finding.rule, finding.effect] == ["event.invalid", "deny"]
}

test_off_is_the_way_out if {
	failure.result.findings == set() with input as t.before("ls", {"failure": _failure, "settings": {"off": "file"}})
}

test_so_is_the_sessions_switch[rule] if {
	some rule in ["engine.error", "event.invalid"]
	given := t.before("ls", {"failure": {"rule": rule, "cause": "x"}, "evidence": {"session": {"switches": {"off": true}}}})
	failure.result.findings == set() with input as given
}
