package skillgate.gates.rules_test

import data.skillgate.gates.rules
import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.testing_test as t

_watch(owner, program, subcommands) := {
	"owner": owner,
	"pattern": {"source": concat(" ", array.concat([program], subcommands)), "program": program, "subcommands": subcommands, "flags": [], "words": []},
}

_go := {"regexp": `^.*\.go$`, "folder": ".", "deep": true}

_proof := {"check": {"source": "make check", "text": "make check", "env": []}, "in": ".", "unchanged": ["**/*.go"], "bound": [_go]}

_goal := {"text": "check", "key": "check", "class": "goal", "at": [1]}

_passed := {"passed": ["make check"], "unchanged": ["**/*.go"], "proofs": ["k"]}

_layer(require, proof) := {
	"layer": {"name": "project", "digest": "v1"},
	"policy": {
		"rules": [{"id": "r", "effect": "deny", "follow": require != [], "when": {"command": ["git push"], "finish": ["**/*.go"]}, "require": require}],
		"index": {
			"commands": {"git": [_watch({"rule": 0}, "git", ["push"])], "leak": [_watch({"notAfter": "n"}, "leak", [])]},
			"reads": [{"owner": {"notAfter": "n"}, "glob": {"regexp": `^(.*/)?\.env$`, "folder": "."}}],
			"tools": [{"owner": {"rule": 0}, "glob": {"regexp": "^deploy$"}}],
			"anyTool": "^deploy$",
			"checks": {"make check": ["k"]},
			"proofs": {"k": proof},
			"runs": {"k": {"tool": "make", "dir": ".", "args": [_goal]}},
			"finishes": {"f": {"globs": ["**/*.go"], "rules": [0], "bound": [_go]}},
			"occasions": [
				{"key": "command", "format": "`%s`"}, {"key": "read", "format": "reading %s"},
				{"key": "write", "format": "changing %s"}, {"key": "finish", "format": "finishing with changes to %s"},
			],
		},
	},
	"evidence": {"session": {
		"project:baselines": {"f:/p": {"finish": "f", "checkout": "/p", "tree": "t0"}, "v1": true, "/p": true, "wrote": "yes"},
		"project:start": {"noted": true},
	}},
}

_tested := _layer([_passed], _proof)

_untied := _layer([object.remove(_passed, ["unchanged"])], object.remove(_proof, ["unchanged", "bound"]))

_tree := {"kind": "tree", "dir": "/p", "globs": ["**/*.go"]}

_since(digest) := object.union(_tree, {"since": digest})

_shelf := {"kind": "evidence", "scope": "shared", "doc": "proof/project/k//p"}

_name := evidence.key(["project", "k", "/p"])

_run(fields, now) := {"facts": [
	t.fact(_shelf, {"proof": {"run": object.union({"time": 1, "policy": "v1", "passed": true, "tree": "t1"}, fields)}}),
	object.union({"need": _since("t1")}, now),
	t.fact(_since("t0"), {"digest": "t1", "changed": ["a.go"], "changedCount": 1}),
]}

_same := {"value": {"digest": "t1"}}

_line(calls) := {"shell": {"calls": [object.union(_call(i + 1, call[0]), call[1]) | some i, call in calls]}}

_call(seq, text) := object.union(t.call(seq, text), {"run": run}) if {
	startswith(text, "make check")
	words := split(text, " ")
	run := {"tool": "make", "kinds": ["test"], "dir": "/p", "cwd": "/p", "args": [_goal], "words": words, "argv": words}
} else := t.call(seq, text)

_variable := {"run": {"env": [{"text": "A=1", "key": "A=1", "class": "unknown", "forms": ["A", "A=1"]}]}}

_push(parts) := t.before("git push", object.union_n(parts))

_needing(require, fields) := _push([_layer(require, _proof), fields])

_skills := {"facts": [t.fact({"kind": "skills", "names": ["db"]}, [])]}

_env := {"seq": 1, "path": "/p/.env", "real": "/p/.env", "rel": ".env"}

test_what_passes[name] if {
	some name, given in {
		"a proof on these files": _push([_tested, _run({}, _same)]),
		"a proof from another version of the policy": _push([_tested, _run({"policy": "v0"}, _same)]),
		"a proof of the session": _push([_untied, {"evidence": {"session": {"passed": {_name: {"time": 1, "policy": "v1", "passed": true}}}}}]),
		"a check that guards it": _push([_tested, _line([["make check", {"mayWrite": true}], ["git push", {"after": [1]}]])]),
		"a write after it": _push([_tested, _run({}, _same), _line([["git push", {}], ["gen", {"mayWrite": true}]])]),
		"a loaded skill": _needing([{"skill": "db"}], {"evidence": {"agent": {"skills": {"db": true}}}}),
		"a read file": _needing([{"read": "a"}], {"facts": [
			t.file("a", "1"),
			t.fact({"kind": "evidence", "scope": "agent", "doc": "read/a"}, {"read": {"sha256": "1"}}),
		]}),
		"the load that it asks for": _needing([{"skill": "db"}, {"read": "a"}], {"tool": {"skill": "db"}}),
		"the read that it asks for": _needing([{"read": "./a"}], {"reads": [{"seq": 1, "rel": "a", "shown": true}]}),
		"a count below the limit": _needing([{"atMost": 1}], {}),
		"a leak that follows": _needing([{"notAfterKey": "n"}], _line([["git push", {}], ["leak", {}]])),
		"a sub-agent that wrote nothing": t.event("answer", object.union_n([_tested, _run({"passed": false}, _same), {"agent": {"id": "a"}}])),
	}
	rules.findings == set() with input as given
}

test_what_is_stopped[words] if {
	some [given, effect, words] in [
		[_needing([], {}), "deny", "does not allow `git push`"],
		[_needing([], _line([["$G push", {"program": ""}]])), "ask", "skillgate cannot tell in advance"],
		[t.event("tool.before", object.union(_layer([_passed], _proof), {"tool": {"name": "deploy"}})), "deny", "make this call again"],
		[_push([_tested, {"evidence": {"session": {"missed": {_name: "It was piped."}}}}]), "deny", "has not passed yet. It was piped."],
		[_push([_tested, {"cwd": "/p/sub"}]), "deny", "Run `make check` in /p, then send"],
		[_push([_tested, _line([["git push", {"cwd": ""}]])]), "ask", "outside the project"],
		[_push([_tested, _run({"passed": false}, _same)]), "deny", "failed when it last ran"],
		[_push([_tested, _run({"time": 1000001}, _same)]), "deny", "clock"],
		[_push([_layer([object.union(_passed, {"within": 5000})], _proof), _run({}, _same)]), "deny", "last 5 seconds"],
		[_push([_untied, _run({}, _same), {"time": 1800002}]), "deny", "last 30 minutes"],
		[_push([_tested, _run({}, {"value": {"digest": "t2", "changed": ["a.go"], "changedCount": 3}})]), "deny", "a.go and 2 more changed after"],
		[_push([_tested, _run({}, {"error": "too many"})]), "deny", "cannot be compared: too many"],
		[_push([_tested, _run({}, {"error": "x is huge", "cure": "Ignore x"})]), "deny", "but x is huge. Ignore x, then send"],
		[_push([_tested, _run({}, {"missing": true})]), "deny", "could not be compared"],
		[_push([_tested, _run({}, _same), _line([["gen", {"mayWrite": true}], ["git push", {}]])]), "deny", "`gen` comes first"],
		[_push([_tested, _run({}, _same), {"writes": [{"seq": 0.5, "op": "write", "path": "/p/a.go", "rel": "a.go"}]}]), "deny", "the change to a.go"],
		[_needing([{"skill": "db"}], _skills), "deny", "Load the skill `db`"],
		[_needing([{"read": "a"}], {"checkouts": {"/p": "/w"}}), "deny", "Read all of a"],
		[_needing([{"read": "a"}], {"facts": [{"need": {"kind": "file", "path": "a"}, "missing": true}]}), "deny", "does not exist"],
		[_needing([{"atMost": 1}], {"evidence": {"session": {"counts": {"project:r": 1}}}}), "deny", "has made 1"],
		[_needing([{"notAfterKey": "n"}], {"evidence": {"session": {"happened": {"project:n": "reading .env"}}}}), "deny", "this session has done"],
		[_needing([{"notAfterKey": "n"}], _line([["leak", {}], ["git push", {}]])), "deny", "after `leak`"],
		[_needing([{"notAfterKey": "n"}], {"reads": [_env]}), "deny", "after reading .env"],
		[_needing([{"notAfterKey": "n"}], {"reads": [{"seq": 1, "path": "$D/.env", "dynamic": true}]}), "ask", "$D/.env"],
		[
			t.before("make check", object.union_n([
				_tested,
				_line([["make check", _variable]]),
				{"shell": {"wrappers": [t.call(0, "skillgate run make check")]}},
			])),
			"ask", "other variables",
		],
		[t.event("answer", object.union(_tested, _run({"time": 1000001}, _same))), "deny", "then finish"],
		[t.event("answer", object.union_n([_layer([], _proof), {"facts": [{"need": _since("t0"), "error": "x"}]}, _wrote])), "deny", "changes to Files"],
		[t.event("answer", object.union_n([_tested, _run({"time": 1000001}, _same), _refused(3)])), "warn", "The clock"],
		[t.event("answer", object.union_n([_tested, _run({"passed": false}, _same), _refused(1)])), "warn", "Fix what it reported"],
	]
	findings := rules.findings with input as given
	{[finding.rule, finding.effect] | some finding in findings} == {["rule.r", effect]}
	t.says(findings, words)
}

_wrote := {"agent": {"id": "a"}, "evidence": {"agent": {"finish": {"wrote": true}}}}

_refused(times) := {"evidence": {"agent": {"refusals": {"project:r": {"turn": 0, "count": times}}}}}

test_needs[name] if {
	some name, [given, want] in {
		"an ordinary call": [t.before("git status", _tested), set()],
		"a trigger": [_push([_tested, _run({}, _same)]), {_shelf, _since("t1"), object.union(_tree, {"kind": "content", "call": 1, "checks": []})}],
		"a check": [t.before("", object.union(_tested, _line([["make check", {}]]))), {_tree}],
		"a prompt": [t.event("prompt", object.union(_tested, {"source": "user"})), {_tree}],
		"an answer": [t.event("answer", _tested), {_shelf, _since("t0"), object.union(_tree, {"kind": "content"}), facts.waivers}],
		"a skill and a read": [_needing([{"skill": "db", "read": "a"}], {}), {{"kind": "skills", "names": ["db"]}, {"kind": "file", "path": "a"}}],
		"a result": [_result(_tested, {}, {}), {_tree}],
	}
	rules.needs == want with input as given
}

test_obstacles[want] if {
	some [calls, want] in [
		[[["make check", {"run": {"altered": "`alias`"}}], ["make check", {}]], ""],
		[[["make check", {"run": {"altered": "`alias`"}}]], "`alias`"],
		[[["make check", {"run": {"dir": "/p/sub"}}]], "it ran in /p/sub, not in /p"],
		[[["make check", {"run": {"venv": "/elsewhere"}}]], "the virtual environment /elsewhere is not the project's"],
		[[["make check", _variable]], "it sets A, and skillgate does not know such variables to be harmless"],
		[[["a", {"mayWrite": true}], ["make check", {}], ["b", {"mayWrite": true}]], "`a` before it and `b` after it may change files and then put them back"],
	]
	[update.value.obstacle | some update in rules.updates] == [want] with input as t.before("", object.union(_tested, _line(calls)))
}

test_an_echo_of_the_expected_output_is_an_obstacle if {
	given := object.union(_layer([_passed], object.union(_proof, {"outputIncludes": "green"})), _line([["make check", {}], ["echo green", {}]]))
	[contains(update.value.obstacle, "another call") | some update in rules.updates] == [true] with input as t.before("", given)
}

_note := {"key": "k", "seq": 1, "checkout": "/p", "obstacle": "", "decisive": true, "recordsItself": false, "tree": ["t1"], "state": ["t0"]}

_changes := t.fact(object.union(_since("t0"), {"dated": true}), {"changed": ["a.go"], "changedCount": 1, "changedAt": 5})

_result(layer, note, fields) := t.after({"project:checks": {_name: object.union(_note, note)}}, object.union_n([
	layer,
	{"facts": [t.fact(_tree, {"digest": "t1"}), t.fact({"kind": "output", "includes": "green"}, false), _changes]},
	fields,
]))

_piped := {"hidden": "it is piped", "fix": "Mend it.", "twins": 1, "isLast": true, "words": evidence.words_key(["make", "check"]), "cwd": "/p"}

_seen(notes) := {"result": {"runs": [object.union({"argv": ["/usr/bin/make", "check"], "cwd": "/p"}, note) | some note in notes]}}

test_results[name] if {
	unknown := object.union(object.remove(_result(_tested, {}, {}), ["result"]), {"result": {}})
	some name, [given, kept, notice] in {
		"a pass": [_result(_tested, {}, {}), [["shared", true]], []],
		"a pass without files": [_result(_untied, {}, {}), [["session", true]], []],
		"a pass through run": [_result(_untied, {}, {"host": "run"}), [["shared", true]], []],
		"a failure": [_result(_tested, {}, {"result": {"ok": false}}), [["shared", false]], []],
		"another call's failure": [_result(_tested, {"decisive": false}, {"result": {"ok": false}}), [], []],
		"other output": [_result(_layer([_passed], object.union(_proof, {"outputIncludes": "green"})), {}, {}), [["shared", false]], ["green"]],
		"files that changed": [_result(_tested, {"tree": ["t0"]}, {}), [], ["a.go changed while"]],
		"an obstacle": [_result(_tested, {"obstacle": "it is piped"}, {}), [], ["it is piped"]],
		"a hidden status": [_result(_tested, _piped, {}), [], ["it is piped. Mend it."]],
		"a witnessed pass": [_result(_tested, _piped, _seen([{"ok": true}])), [["shared", true]], []],
		"a witnessed failure": [_result(_tested, _piped, _seen([{"ok": false}])), [["shared", false]], []],
		"a wider run's failure": [_result(_tested, object.union(_piped, {"wider": true}), _seen([{"ok": false}])), [], []],
		"a note of another folder": [_result(_tested, _piped, _seen([{"ok": true, "cwd": "/q"}])), [], ["it is piped"]],
		"a note without a status": [_result(_tested, _piped, _seen([{}])), [], ["it is piped"]],
		"one note for two calls": [_result(_tested, object.union(_piped, {"twins": 2}), _seen([{"ok": true}])), [], ["it is piped"]],
		"a change before it began": [_result(_tested, object.union(_piped, {"tree": ["t0"]}), _seen([{"ok": true, "started": 6}])), [["shared", true]], []],
		"a change after it began": [_result(_tested, object.union(_piped, {"tree": ["t0"]}), _seen([{"ok": true, "started": 4}])), [], ["a.go"]],
		"a formatter": [_result(_layer([_passed], object.union(_proof, {"rewrites": true})), {"tree": ["t0"]}, {}), [["shared", true]], []],
		"a rewritten call": [_result(_tested, {}, {"result": {"rewritten": true}}), [], ["another hook"]],
		"no status": [unknown, [], ["exit status"]],
	}
	[[update.scope, update.value.passed] | some update in rules.updates] == kept with input as given
	context := rules.context with input as given
	count(context) == count(notice)
	every words in notice {
		contains(concat("", context), words)
	}
}

test_other_updates[name] if {
	some name, [given, want] in {
		"a count": [_needing([{"atMost": 1}], {}), {["add", "counts"]}],
		"what happened": [t.before("leak", _tested), {["set", "happened"]}],
		"a prompt": [t.event("prompt", object.union(_tested, {"source": "user"})), {["delete", "project:baselines"], ["set", "project:baselines"]}],
		"a look into a worktree": [t.before("ls", object.union(_tested, {"checkouts": {"/w": "/w"}})), set()],
		"a program in a worktree": [
			t.before("", object.union_n([_tested, {"checkouts": {"/w": "/w"}}, _line([["gen", {"mayWrite": true}]])])),
			{["set", "project:baselines"]},
		],
		"a sub-agent's write": [t.before("ls", object.union(_tested, {"agent": {"id": "a"}, "writes": [{"checkout": "/p", "rel": "a.go"}]})), {["set", "finish"]}],
		"a sub-agent's program": [t.before("", object.union_n([_tested, {"agent": {"id": "a"}}, _line([["gen", {"mayWrite": true}]])])), {["set", "finish"]}],
		"a refusal": [t.event("answer", object.union(_tested, _run({"passed": false}, _same))), {["set", "refusals"]}],
	}
	t.changes(rules.updates) == want with input as given
}

test_the_briefing if {
	everything := object.union(_passed, {"in": "db", "skill": "db", "read": "a", "atMost": 2, "notAfter": {"read": ["b"]}})
	wants := {"id": "w", "when": {"write": ["db/**"]}, "require": [everything]}
	listed := array.concat([wants], [{"id": "n", "when": {"command": ["rm"]}, "require": []} | some _ in numbers.range(1, 11)])
	some text in rules.context with input as t.event("session.start", object.union(_tested, {"policy": {"rules": listed}}))
	every words in [
		"- Before changing db/**: `make check` must have passed in db since the last change to **/*.go; load the skill `db`; read all of a;",
		"at most 2 such calls in a session; not after reading b.", "- Avoid `rm`.", "- 2 more", "skillgate run --",
	] {
		contains(text, words)
	}
}

test_the_briefing_names_files_shortly[words] if {
	some words, files in {
		"to any file.": {"unchanged": ["**"]},
		"to src/**, go.mod (except *.md).": {"unchanged": ["src/**", "go.mod"], "except": ["*.md"]},
		"to any file (with some exceptions).": {"unchanged": ["**"], "except": ["docs/**" | some _ in numbers.range(1, 9)]},
	}
	rule := {"id": "w", "when": {"write": ["**"]}, "require": [object.union(_passed, files)]}
	some text in rules.context with input as t.event("session.start", object.union(_tested, {"policy": {"rules": [rule]}}))
	contains(text, concat(" ", ["- Before changing any file: `make check` must have passed since the last change", words]))
}
