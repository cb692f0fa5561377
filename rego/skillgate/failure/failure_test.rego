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

_under_lock(fields) := t.before("ls", object.union({"failure": _failure, "layers": [{"name": "system", "locked": true}]}, fields))

_off := {"settings": {"off": "file"}}

test_under_a_lock_off_asks_for_the_locked_layers if {
	result := failure.result with input as _under_lock(_off)
	result.needs == {{"kind": "lockedLayers"}}
	t.says(result.findings, "only `skillgate waive engine.error`")
}

test_then_they_alone_decide[name] if {
	denial := {"rule": "rule.x", "effect": "deny", "reason": "No."}
	some name, [verdict, rules] in {
		"no objection": [{"findings": [], "withoutEvidence": true}, set()],
		"an objection": [{"findings": [denial]}, {"rule.x"}],
		"one without evidence": [{"findings": [denial], "withoutEvidence": true}, {"rule.x", "engine.error"}],
	}
	result := failure.result with input as _under_lock(object.union(_off, {"lockedLayers": verdict}))
	{finding.rule | some finding in result.findings} == rules
}

test_a_waiver_is_the_last_way_out if {
	waived := t.fact({"kind": "evidence", "scope": "shared", "doc": "waivers//p"}, {"rules": {"engine.error": {"from": 0, "until": 2000000}}})
	result := failure.result with input as _under_lock({"facts": [waived]})
	[finding.muted | some finding in result.findings] == ["waived"]
}

test_a_failure_stops_nothing_that_is_only_observed[mode] if {
	some mode, effect in {"observe": "allow", "enforce": "deny"}
	policies := {"system": {"mode": "observe", "index": {"modes": {"rule.x": mode}}}}
	result := failure.result with input as _under_lock({"policies": policies})
	[finding.effect | some finding in result.findings] == [effect]
}
