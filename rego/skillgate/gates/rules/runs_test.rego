package skillgate.gates.rules_test

import data.skillgate.gates.rules
import data.skillgate.testing_test as t

_word(text, class) := {"text": text, "key": text, "class": class, "forms": [text], "at": [2]}

_with(arg) := {"args": [_goal, arg]}

_attempt(proof, wanted, line, run, fields) := t.before(line, object.union_n([
	_layer([_passed], object.union(_proof, proof)),
	{"policy": {"index": {"runs": {"k": wanted}}}},
	_line([["make check -z", {"run": run}]]),
	fields,
]))

_noted := [[update.value.obstacle, update.value.fix] | some update in rules.updates; update.value.fix]

test_what_a_run_may_add_or_leave_out[name] if {
	uv := {"launchers": [{"name": "uv run", "gives": "python"}]}
	ci := {"env": [_word("CI=1", "same")]}
	unknowns := [_word("a", "unknown"), _word("b", "unknown")]
	some name, [proof, wanted, run, want] in {
		"a quiet flag": [{}, {}, _with(_word("-z", "quiet")), ""],
		"a flag that selects": [{}, {}, _with(_word("-z", "selects")), "with `-z` it may not be the whole check"],
		"an unknown flag": [{}, {}, _with(_word("-z", "unknown")), "does not know whether `-z`"],
		"an allowed flag": [{"allowArgs": ["^-z$"]}, {}, _with(_word("-z", "unknown")), ""],
		"exact": [{"exact": true}, {}, _with(_word("-z", "quiet")), "word for word"],
		"a path": [{}, {}, _with(_word("a", "path")), "with `a`"],
		"one more path": [{}, _with(_word("b", "path")), {"args": [_goal, _word("b", "path"), _word("a", "path")]}, ""],
		"a flag left out": [{}, _with(_word("-race", "wider")), {}, "lacks the policy's `-race`"],
		"a launcher left out": [{}, uv, {}, "lacks the policy's `uv run`"],
		"the same environment": [{}, uv, {"launchers": [{"name": "venv", "gives": "python"}]}, ""],
		"a harmless variable": [{}, {}, ci, ""],
		"an allowed variable": [{"allowEnv": ["^A$"]}, {}, _variable.run, ""],
		"a variable left out": [{}, ci, {}, "lacks `CI=1`"],
		"another order": [{}, {"args": array.concat([_goal], unknowns)}, {"args": array.concat([_goal], array.reverse(unknowns))}, "order"],
		"a script for it": [{}, {}, {"tool": "script ci", "stands": [{"tool": "make", "dir": "/p", "args": [_goal]}]}, ""],
	}
	[[obstacle, _]] := _noted with input as _attempt(proof, wanted, "make check -z", run, {})
	contains(obstacle, want)
	min([count(obstacle), 1]) == min([count(want), 1])
}

test_another_goal_is_no_attempt if {
	_noted == [] with input as _attempt({}, {}, "make lint", {"args": [_word("lint", "goal")]}, {})
}

test_the_command_that_a_script_stands_for_proves_it if {
	need := {"kind": "script", "command": "make check", "dir": "/p"}
	given := _attempt({}, {"isScript": true}, "go test", {"tool": "go test", "args": []}, {})
	need in rules.needs with input as given
	_noted[0][0] == "" with input as object.union(given, {"facts": [t.fact(need, [{"tool": "go test", "dir": "/p"}])]})
}

test_the_agents_line_is_mended[want] if {
	piped := object.union(_with(_word("-z", "quiet")), {"hidden": "it is piped into head"})
	some [line, run, fields, want] in [
		["cd . && make check -z > log", _with(_word("-z", "selects")), {}, "Run `cd . && make check > log`."],
		["make check -z | head -3", piped, {"host": "codex"}, "Run `make check -z`, or `set -o pipefail; make check -z | head -3` to pipe it."],
		["make check -z | head; ls", piped, {"host": "codex"}, "Run `make check -z`, or `set -o pipefail; make check -z | tail` to pipe it."],
		["make check -z | head", piped, {"settings": {"witness": true}}, "Run `make check -z` as the whole command."],
	]
	[[_, fix]] := _noted with input as _attempt({}, {}, line, run, fields)
	fix == want
}
