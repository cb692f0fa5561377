package skillgate.gates.rules_test

import data.skillgate.gates.rules
import data.skillgate.testing_test as t

_main_go := {"seq": 1, "op": "write", "path": "/p/main.go", "real": "/p/main.go", "rel": "main.go", "realRel": "main.go", "checkout": "/p"}

_write_note := {
	"seq": 1, "real": "/p/main.go", "realRel": "main.go", "checkout": "/p",
	"stamp": "s1", "decisive": false, "proofs": ["k"], "finishes": ["f"], "places": [],
}

_after_a_loss := {"evidence": {"session": {"project:lost": {"calls": 1, "latest": true}}}}

_sections(given, section) := [update | some update in updates; update.section == section] if {
	# regal ignore:with-outside-test-context
	updates := rules.updates with input as given
}

_writing(command, access, plan) := t.before(command, object.union(_tested, {
	"writes": [object.union(_main_go, access)],
	"facts": [t.fact({"kind": "write.planned", "writes": [0]}, {"0": object.union({"stamp": "s1"}, plan)})],
}))

_is_watched(given) if _sections(given, "project:writes") != []

test_a_write_that_must_leave_a_trace_is_watched if {
	_sections(_writing("sed -i x main.go", {}, {}), "project:writes")[0].value == _write_note
	_is_watched(_writing("echo x", {"seq": 0, "keeps": true}, {"spelled": true}))
	_is_watched(object.union(_writing("gofmt -w main.go", {}, {}), _after_a_loss))
}

test_a_write_that_may_leave_none_is_not_watched if {
	every given in [
		_writing("gofmt -w main.go", {}, {}),
		_writing("cp -n a main.go", {}, {}),
		_writing("cp -r a main.go", {"isDir": true}, {}),
		_writing("touch main.go", {"exists": true}, {}),
		_writing("tee -a main.go", {"keeps": true}, {}),
		_writing("sed -i x main.go", {}, {"optional": true}),
		_writing("echo x", {"seq": 0}, {"same": true}),
		object.union(_writing("sed -i x main.go", {}, {}), {"host": "claude"}),
	] {
		not _is_watched(given)
	}
}

_written(stamp, ok) := t.after({"project:writes": {"0": _write_note}}, object.union(_tested, {
	"result": {"ok": ok},
	"facts": [t.fact({"kind": "stamps", "paths": ["/p/main.go"]}, {"/p/main.go": stamp})],
}))

test_a_write_without_a_trace_is_lost if {
	_sections(_written("s1", true), "lost")[0].value.files == {"names": ["main.go"], "count": 1}
	_sections(_written("s1", true), "project:baselines")[0].key == "lost:f:/p"
	_sections(_written("s2", true), "lost") == []
	_sections(_written("s1", false), "lost") == []
	_sections(object.union(_written("s1", false), _after_a_loss), "lost") != []
	_sections(object.union(_written("s2", true), _after_a_loss), "project:lost")[0].op == "delete"
}

_loss := {"lost": {"write": {"time": 2, "files": {"names": ["main.go"], "count": 1}}}}

_with_loss(shelf) := object.union(_tested, {"facts": [t.fact(_shelf, object.union(shelf, _loss))]})

test_a_lost_write_ends_the_pass if {
	passed := {"proof": {"run": {"time": 1, "passed": true, "tree": "t1"}}}
	t.says(rules.findings, "main.go changed after `make check` passed, by a write") with input as t.before("git push", _with_loss(passed))
	t.says(rules.findings, "has not passed yet") with input as t.before("git push", _with_loss({}))
	failed := {"proof": {"run": {"time": 3, "passed": false, "tree": "t1"}}}
	t.says(rules.findings, "failed when it last ran") with input as t.before("git push", _with_loss(failed))
}
