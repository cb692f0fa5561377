package skillgate.gates.artifact_test

import data.skillgate.gates.artifact

_md := {"written": ["*.md"], "regexp": `^.*\.md$`}

_file := {"seq": 1, "op": "write", "path": "/p/a.md", "real": "/p/a.md", "rel": "a.md"}

_call := {"seq": 1, "program": "tool", "text": "tool", "args": ["x"]}

_action := {"action": {"files": [{"role": "output", "path": "./a.md"}]}, "outputs": ["/p/a.md"]}

# A shell call under an artifact section, with anything in the input replaced.
_input(section, more) := object.union(
	{
		"event": "tool.before", "root": "/p", "layer": {"name": "project"}, "policy": {"artifact": section},
		"tool": {"kind": "shell", "command": "make"}, "shell": {"calls": [_call]},
	},
	more,
)

_writing(section, file, facts) := _input(section, {"writes": [object.union(_file, file)], "facts": facts})

_by_tool(given) := object.union(given, {"tool": {"kind": "write"}})

# regal ignore:with-outside-test-context
_reasons(given) := concat(" ", {finding.reason | some finding in artifact.findings with input as given})

_fact(need, value) := [{"need": need, "value": value}]

_new := {"registerNew": true, "allowNew": {"written": ["out/**"], "regexp": "^out/.*$"}}

_genre(section, file, value) := _writing(section, file, _fact({"kind": "genre", "path": "/p/a.md"}, value))

_guard := {"name": "n", "tool": "tool", "regex": "r", "allowed": ["1", "2"], "require": true}

_anywhere := object.union(_guard, {"tool": ""})

_using(guard, use) := _input({"paramGuards": [guard]}, {"facts": _fact(
	{"kind": "params", "guard": guard},
	[object.union({"seq": 1, "at": "program", "values": []}, use)],
)})

_hashed := _fact({"kind": "file", "path": "/p/a.md"}, {"real": "/p/a.md", "sha256": "1", "bytes": 1})

_reading := {"requireReads": ["/p/a.md"]}

_record := {"claim": "a", "counter": "b", "check": "c", "verdict": "ok"}

_claiming(gate, record) := _input({"claimGate": object.union({"skill": "s", "verdicts": ["ok"]}, gate)}, {
	"evidence": {"agent": {"skills": {"s": true}}},
	"facts": _fact({"kind": "claim"}, record),
})

test_denials_say_why[words] if {
	some words, given in {
		"does not list a.md": _writing(_new, {"exists": true}, []),
		"does not list": _writing({"registerNew": true, "allowNew": {"written": []}}, {}, []),
		"/p/a.md in a recycle bin": _writing({"noRecycleBin": true}, {"op": "trash"}, []),
		"/p/b in a recycle bin": _writing({"noRecycleBin": true}, {"path": "/p/_trash/b", "from": "/p/b"}, []),
		"symbolic link": _writing({}, {"real": "/q"}, []),
		"hard link": _writing({}, {}, _fact({"kind": "alias"}, {"linked": ["/p/a.md"]})),
		"network": _writing({}, {}, _fact({"kind": "alias"}, {"network": ["//s/a"]})),
		"first 2,000": _genre({"genrePaths": _md}, {}, {"genre": ""}),
		"not known yet": _genre({"genrePaths": _md}, {}, {"genre": "notes", "unknown": true}),
		"`notes`": _genre({"specs": [{"paths": _md, "needsGenre": true, "genre": ["x"]}]}, {}, {"genre": "notes"}),
		"read first": _writing(_reading, {}, _hashed),
		"be read": _input({"specs": [object.union(_reading, {"paths": _md})]}, {"managed": _action, "facts": _hashed}),
		"sets n to 3": _using(_guard, {"values": ["3"]}),
		"sets n to 1": _using(object.union(_guard, {"allowed": []}), {"values": ["1"]}),
		"different values": _using(_guard, {"values": ["1", "2"]}),
		"run time": _using(_guard, {"dynamic": true}),
		"not set": object.union(_using(_guard, {"at": "operand"}), {"shell": {"calls": [{
			"seq": 1, "program": "python", "text": "python", "args": ["x"],
		}]}}),
		"slow": object.union(_using(_guard, {}), {"facts": [{"need": {"kind": "params", "guard": _guard}, "error": "slow"}]}),
		"`t` is not loaded": _by_tool(_claiming({"write": true, "skill": "t"}, _record)),
		"lacks COUNTER": _claiming({"shells": true}, {"claim": "a"}),
		"verdict `ok`": object.union(_claiming({"registeredActions": true, "verdicts": []}, _record), {"managed": _action}),
	}
	contains(_reasons(given), words)
}

test_the_rest_passes[name] if {
	some name, given in {
		"listed": _writing(_new, {"rel": "out/a"}, []),
		"listed folder": _writing(_new, {"rel": "out", "recursive": true, "from": "/p/b"}, []),
		"beside the project": _writing({"noRecycleBin": true}, {"path": "/p_trash", "real": "/p_trash", "from": "/p/b"}, []),
		"formatter": _writing(_new, {"recursive": true}, []),
		"git": object.union(_writing(_new, {}, []), {"shell": {"calls": [{"seq": 1, "program": "git", "operands": ["restore"]}]}}),
		"edit": _by_tool(_writing(_new, {"exists": true}, [])),
		"output": object.union(_writing(_new, {}, []), {"managed": _action}),
		"append": _genre({"genrePaths": _md}, {"keeps": true}, {"genre": "Notes", "unknown": true}),
		"ruled value": _using(_guard, {"values": ["1", "1"]}),
		"mention": _using(_guard, {"at": "argument", "values": ["3"]}),
		"installer": object.union(_using(_guard, {"at": "argument"}), {"shell": {"calls": [{
			"seq": 1, "program": "pip", "mayWrite": true, "args": ["x"],
		}]}}),
		"set by another call": _input({"paramGuards": [_anywhere]}, {"facts": _fact(
			{"kind": "params", "guard": _anywhere},
			[{"seq": 1, "at": "program", "values": []}, {"seq": 2, "at": "program", "values": ["1"]}],
		)}),
		"whole record": _claiming({"shells": true}, _record),
	}
	_reasons(given) == ""
}

test_facts_are_asked_for if {
	section := object.union(_reading, {"genrePaths": _md, "paramGuards": [_guard], "claimGate": {"shells": true}})
	kinds := {need.kind | some need in artifact.needs with input as _writing(section, {}, [])}
	kinds == {"alias", "genre", "file", "params", "claim"}
}

# regal ignore:with-outside-test-context
_updates(given) := {[update.op, object.get(update, "scope", "")] | some update in artifact.updates with input as given}

test_an_agent_knows_its_own_edit if {
	known := {"evidence": {"agent": {"authored": {"/p/a.md": "1"}}}}
	_updates(object.union(_by_tool(_writing(_reading, {}, _hashed)), known)) == {["set", "call"]}
	after := _by_tool(_input(_reading, {
		"event": "tool.after", "result": {"ok": true}, "facts": _hashed,
		"evidence": {"call": {"authored": {"/p/a.md": true}}},
	}))
	_updates(after) == {["set", "agent"]}
	count(artifact.needs) == 1 with input as after
}

test_a_record_sent_alone_serves_one_call if {
	alone := {"tool": {"command": "echo VERDICT"}, "shell": {"calls": [{"program": "echo"}]}}
	_updates(object.union(_claiming({}, _record), alone)) == {["set", "agent"]}
	stated := {"evidence": {"agent": {"claims": {"project": _record}}}, "writes": [_file]}
	_updates(object.union(_by_tool(_claiming({"write": true}, {})), stated)) == {["delete", "agent"], ["record", ""]}
	_updates(_claiming({"shells": true}, _record)) == {["record", ""]}
}
