package skillgate.lib.match_test

import data.skillgate.lib.match
import data.skillgate.testing_test as t

_push := {"program": "git", "subcommands": ["remote", "add"], "flags": ["-f"], "words": ["origin"]}

_answers(call) := {sure |
	some reading in match.readings(call)
	reading.program == "git"
	sure := match.command(call, reading, _push)
}

test_commands[text] if {
	some [text, fields, want] in [
		["git remote add -f origin", {}, {true}],
		["git remote add origin", {}, set()],
		["git remote add -f other", {}, set()],
		["git x remote add -f origin", {}, set()],
		["git --opt x remote add -f origin", {"doubtful": [0]}, {true}],
		["git2 remote add -f origin", {"family": "git"}, {true}],
		["sh git remote add -f origin", {"runs": "git"}, {true}],
		["wrap /bin/git remote add -f origin", {"mayWrap": true}, {false}],
		["git remote add origin -f", {"guessed": true}, {false}],
		["git $A add -f origin", {"dynamic": [0]}, {false}],
		["git $A $B -f origin", {"dynamic": [0, 1]}, {false}],
		["git log$A add -f origin", {"dynamic": [0]}, set()],
	]
	_answers(object.union(t.call(1, text), fields)) == want
}

test_a_program_known_at_run_time if {
	match.unknown_program(object.union(t.call(1, "$(git) remote add -f origin"), {"program": ""}), _push)
	not match.unknown_program(object.union(t.call(1, "$EDITOR a"), {"program": ""}), {"program": "curl", "subcommands": [], "flags": [], "words": []})
}

_sql := {"regexp": `^db/new/.*\.sql$`, "folder": "db/new", "deep": true}

_at(rel, fields) := object.union({"path": concat("/", ["/p", rel]), "real": concat("/", ["/p", rel]), "rel": rel}, fields)

_folder := {"recursive": true, "isDir": true}

test_files[name] if {
	some name, [access, pattern, matches, changes] in {
		"a match": [_at("db/new/a.sql", {}), _sql, true, true],
		"through a link": [_at("link", {"realRel": "db/new/a.sql"}), _sql, true, true],
		"another file": [_at("db/a.sql", {}), _sql, false, false],
		"a folder above": [_at("db", _folder), _sql, true, true],
		"the top": [_at(".", _folder), _sql, true, true],
		"a filtered folder": [_at("db", object.union(_folder, {"filter": ["-name", "x"]})), _sql, false, true],
		"a folder below": [_at("db/new/old", _folder), _sql, false, true],
		"a folder beside": [_at("dbx", _folder), _sql, false, false],
		"known at run time": [{"path": "$X", "real": "$X", "dynamic": true}, _sql, false, true],
		"absolute": [_at("a", {}), {"regexp": "^/p/a$", "folder": "/p", "absolute": true}, true, true],
		"above the root": [_at("a", {}), {"regexp": "^p/a$", "folder": "p", "up": 1}, true, true],
	}
	[true | match.file(access, pattern)] == [true | matches] with input.root as "/p"
	[true | match.may_change(access, pattern)] == [true | changes] with input.root as "/p"
}

test_a_file_in_an_unknown_folder if match.unplaced_file({"path": "$X/.env", "dynamic": true}, {"regexp": `^(.*/)?\.env$`})

test_checkouts if {
	[match.checkout(dir) | some dir in ["", "/p/a", "/w"]] == ["", "/p", "/w"] with input as {"root": "/p", "checkouts": {"/w": "/w"}}
}

_sureness(fields, wanted) := {sure |
	call := object.union(t.call(1, "git push origin x"), fields)
	pattern := object.union({"program": "git", "subcommands": ["push"], "flags": [], "words": []}, wanted)
	some reading in match.readings(call)
	reading.program == pattern.program
	sure := match.command(call, reading, pattern)
}

test_what_a_call_means[name] if {
	to_main := {"subcommands": ["push", "origin", "main"]}
	some name, [fields, wanted, want] in {
		"a target": [{"meaning": {"command": ["push", "origin"], "targets": ["a", "main"]}}, to_main, {true}],
		"another target": [{"meaning": {"command": ["push", "origin"], "targets": ["a"]}}, to_main, set()],
		"an open target": [{"meaning": {"command": ["push", "origin"], "open": ["ma"]}}, to_main, {false}],
		"dashes": [{"flags": ["--"]}, {"dashes": true}, {true}],
		"no dashes": [{}, {"dashes": true}, set()],
		"a variable": [{"variables": ["A=0"]}, {"variables": ["A=0"]}, {true}],
		"any value": [{"variables": ["A"]}, {"variables": ["A=*"]}, {true}],
		"an unknown value": [{"variables": ["A"]}, {"variables": ["A=0"]}, {false}],
		"no variable": [{}, {"variables": ["A=0"]}, set()],
		"an alias": [{"aliases": ["g"]}, {"program": "g"}, {true}],
		"the home": [{"values": ["/h/a"]}, {"flags": ["-x"], "means": {"subcommands": ["push"], "flags": [], "words": ["~/a"]}}, {true}],
	}
	_sureness(fields, wanted) == want with input.home as "/h"
}

test_paths_have_no_letter_case_on_windows if {
	match.folded("C:/Repo") == "c:/repo" with input.cwd as "C:/Repo"
	match.folded("/Repo") == "/Repo" with input.cwd as "/Repo"
}

test_a_path_in_a_pattern_has_no_letter_case_on_windows if {
	call := {"operands": ["Scripts/Deploy.py"], "flags": []}
	pattern := {"subcommands": ["scripts/deploy.py"], "flags": [], "words": []}
	match.command(call, {"skip": 0, "sure": true}, pattern) with input.cwd as "C:/repo"
	not match.command(call, {"skip": 0, "sure": true}, pattern) with input.cwd as "/repo"
}
