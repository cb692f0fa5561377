package skillgate.gates.guard_test

import data.skillgate.gates.guard

_asks(given) if {
	# regal ignore:with-outside-test-context
	some finding in guard.findings with input as given
	finding.effect == "ask"
}

_touching(file, touch, edit) := {
	"writes": [object.union({"path": "/p"}, file)],
	"facts": [
		{"need": {"kind": "guarded"}, "value": {"touches": [object.union({"write": 0, "place": "/p"}, touch)]}},
		{"need": {"kind": "hookEdit", "path": "/p"}, "value": edit},
	],
}

_running(words, more) := {"shell": {"calls": [object.union(
	{"program": words[0], "operands": array.slice(words, 1, 9), "text": concat(" ", words)},
	more,
)]}}

_above := {"kind": "layer", "above": true}

test_changes_ask[name] if {
	some name, given in {
		"write": _touching({"op": "write"}, {"kind": "layer"}, {}),
		"move of a parent": _touching({"op": "move"}, _above, {}),
		"copy into a parent": _touching({"op": "write", "from": "/q"}, _above, {}),
		"find": _touching({"op": "write", "filter": ["-true"]}, _above, {}),
		"off as a folder": _touching({"op": "mkdir", "path": "/s/off"}, {"kind": "off"}, {}),
		"other hooks": _touching({"op": "write"}, {"kind": "settings"}, {"same": false}),
		"emptied": _touching({"op": "write"}, {"kind": "settings"}, {"same": true, "emptied": true}),
		"unplaced": {"writes": [{"op": "delete", "path": "$SKILLGATE_HOME", "dynamic": true}]},
		"off": _running(["skillgate", "off"], {}),
		"prune": _running(["skillgate", "audit", "prune"], {}),
		"hook": _running(["skillgate-hook", "claude"], {}),
		"wrapped": _running(["w", "skillgate", "off"], {"mayWrap": true}),
		"go run": _running(["go", "run", "./cmd/skillgate", "off"], {}),
		"php": object.union(_running(["php"], {}), {"tool": {"command": "unlink('.skillgate')"}}),
	}
	_asks(given)
}

test_the_rest_passes[name] if {
	some name, given in {
		"formatter": _touching({"op": "write"}, _above, {}),
		"same hooks": _touching({"op": "write"}, {"kind": "settings"}, {"same": true, "emptied": false}),
		"unhooked folder": _touching({"op": "delete"}, {"kind": "settings", "above": true}, {"hooked": false}),
		"status": _running(["skillgate", "status"], {}),
		"verify": _running(["skillgate", "audit", "verify"], {}),
		"help": _running(["skillgate", "off"], {"flags": ["--help"]}),
	}
	not _asks(given)
}

test_settings_are_compared if {
	needs := guard.needs with input as _touching({"op": "write"}, {"kind": "settings"}, {})
	needs == {{"kind": "guarded"}, {"kind": "hookEdit", "path": "/p"}}
}

test_a_database_client_on_the_store_asks if {
	given := object.union(_running(["sqlite3"], {"seq": 1, "mayWrite": true, "args": []}), {
		"reads": [{"seq": 1, "path": "/s/skillgate.db"}],
		"facts": [{"need": {"kind": "guarded"}, "value": {"stateReads": [0]}}],
	})
	_asks(given)
	guard.needs == {{"kind": "guarded"}} with input as given
}
