package skillgate.gates.rules_test

import data.skillgate.gates.rules
import data.skillgate.lib.evidence
import data.skillgate.testing_test as t

_git_watch(command) := {"owner": {"rule": 0}, "pattern": {"source": command, "program": "git", "subcommands": [command], "flags": [], "words": []}}

_git_layer(requirement) := {
	"layer": {"name": "project", "digest": "v1"},
	"policy": {
		"rules": [{"id": "r", "effect": "deny", "follow": true, "require": [object.union({"passed": ["check"], "unchanged": ["**"], "proofs": ["k"]}, requirement)]}],
		"index": {
			"commands": {"git": [_git_watch("push"), _git_watch("commit")]},
			"checks": {"check": ["k"]},
			"runs": {"k": {"tool": "check", "dir": "."}},
			"proofs": {"k": {"check": {"source": "check", "env": []}, "in": ".", "unchanged": ["**"], "bound": [{"regexp": "", "folder": "."}]}},
		},
	},
	"evidence": {"session": {"project:start": {evidence.key(["project", "k", "/p"]): "s0"}}},
}

_work_tree := {"kind": "content", "dir": "/p", "globs": ["**"]}

_sent := object.union(_work_tree, {"call": 1, "checks": []})

_shared(doc) := {"kind": "evidence", "scope": "shared", "doc": doc}

_list := _shared("passes/project/k/repo")

_content(targets) := t.fact(_sent, {"repository": "repo", "targets": targets})

_pass(digest) := t.fact(_shared(sprintf("pass/project/k/repo/%s", [digest])), {"proof": {"run": {"time": 5, "passed": true}}})

_last(run) := t.fact(_shared("proof/project/k//p"), {"proof": {"run": object.union({"time": 5}, run)}})

_listed := t.fact(_list, {"times": {"d0": 5}, "states": {"d0": "s1"}})

_nearest_need := object.union(_sent, {"kind": "content.nearest", "target": 0, "passes": ["s1"], "start": "s0"})

_nearest(kinds) := t.fact(_nearest_need, {"pass": 0, "differences": {kind: {"names": [kind], "count": 1} | some kind in kinds}})

_sending(given) := t.before("git push", object.union(_git_layer({}), {"facts": given}))

_one := _content([{"digest": "d1"}])

_before_git(tree) := [
	_last({"passed": true, "tree": "old"}),
	t.fact({"kind": "tree", "dir": "/p", "globs": ["**"], "since": "old"}, object.union({"digest": "d1", "state": "s1"}, tree)),
]

test_contents_that_pass[name] if {
	some name, given in {
		"a pass on the content": _sending([_one, _pass("d1")]),
		"no bound file changes": _sending([_content([])]),
		"the guard will see the content": _sending([_content([{"digest": "d1", "tested": "d1"}])]),
		"a commit of part of a tested work tree": _sending([_content([{"digest": "d1", "workTree": "d2"}]), _pass("d2")]),
		"a pass from before git was asked": _sending(array.concat([_one], _before_git({"same": true}))),
		"a dry run": t.before("", object.union(_git_layer({}), {"shell": {"calls": [object.union(t.call(1, "git push -n"), {"idle": true})]}})),
		"the work tree, where the policy says so": t.before("git push", object.union(_git_layer({"content": "worktree"}), {"facts": [
			t.fact(_work_tree, {"repository": "repo", "ofWorkTree": true, "targets": [{"digest": "d1"}]}),
			_pass("d1"),
		]})),
	}
	rules.findings == set() with input as given
}

test_contents_that_are_stopped[words] if {
	some [given, effect, words] in [
		[[_one], "deny", "has not passed yet"],
		[[_content([{"digest": "d1"}, {"digest": "d2", "ref": "v1"}]), _pass("d1")], "deny", "`v1`, another ref"],
		[[_content([{"digest": "d1", "ref": "v1"}]), _listed, _nearest(["changed"])], "deny", "it differs in changed"],
		[[_one, _listed, _nearest(["notAdded", "unfinished"])], "deny", "notAdded is not added"],
		[[_one, _listed, _nearest(["changed", "deleted"])], "deny", "changed changed after"],
		[[_one, _listed, _nearest(["unfinished"])], "warn", "the user's own unfinished work in unfinished"],
		[[_one, _last({"passed": false, "tree": "d1", "repository": "repo"})], "deny", "failed when"],
		[[_one, _last({"passed": false, "tree": "d2", "repository": "repo"})], "deny", "Fix what it reported"],
		[array.concat([_one], _before_git({"changed": ["a"], "changedCount": 1})), "deny", "a changed after"],
		[[_content([{"digest": "d1", "pending": ["`gen`"]}])], "deny", "`gen` comes first"],
		[[t.fact(_sent, {"repository": "repo", "targets": [], "unforeseen": "`git stash`"})], "deny", "`git stash` comes first"],
		[[t.fact(_sent, {"ofWorkTree": true, "apart": {"notCommitted": {"names": ["a"], "count": 1}}})], "deny", "a is not committed"],
		[[{"need": _sent, "error": "the index is damaged"}], "deny", "the index is damaged"],
	]
	findings := rules.findings with input as _sending(given)
	{finding.effect | some finding in findings} == {effect}
	t.says(findings, words)
}

test_unfinished_work_does_not_revive_an_expired_pass if {
	given := t.before("git push", object.union(_git_layer({"within": 1000}), {"facts": [_one, _listed, _nearest(["unfinished"])]}))
	{finding.effect | some finding in rules.findings} == {"deny"} with input as given
}

test_the_last_pass_needs_no_list if {
	needs := rules.needs with input as _sending([_one, _last({"passed": true, "tree": "d1", "repository": "repo"})])
	not _list in needs
	_nearest_need in rules.needs with input as _sending([_one, _listed])
}

test_a_recipe_is_followed if {
	line := {"shell": {"calls": [object.union(t.call(0, "make ship"), {"mayWrite": true, "last": 1})]}, "followed": {"calls": [t.call(1, "git push")]}}
	count(rules.findings) == 1 with input as t.before("", object.union(_git_layer({}), line))
	own := {"shell": {"calls": [object.union(t.call(0, "check"), {"last": 1, "run": {"tool": "check", "dir": "/p"}})]}, "followed": line.followed}
	count(rules.findings) == 0 with input as t.before("", object.union(_git_layer({}), own))
}

test_the_first_event_notes_what_is_uncommitted if {
	start := t.fact(object.union(_work_tree, {"brief": true}), {"targets": [{"state": "s0"}]})
	given := t.event("session.start", object.union(object.remove(_git_layer({}), ["evidence"]), {"facts": [start]}))
	{update.value | some update in rules.updates} == {true, "s0"} with input as given
}

_git_result(ok, times) := t.after(
	{"project:checks": {"n": {"key": "k", "checkout": "/p", "obstacle": "", "decisive": true, "tree": ["new"]}}},
	object.union(_git_layer({}), {"result": {"ok": ok}, "facts": [
		t.fact({"kind": "tree", "dir": "/p", "globs": ["**"]}, {"digest": "new", "state": "s", "repository": "repo"}),
		t.fact(_list, {"times": times, "states": times}),
	]}),
)

_dropped(updates, section) := {update.key | some update in updates; [update.op, update.section] == ["delete", section]}

test_the_oldest_pass_makes_room if {
	updates := rules.updates with input as _git_result(true, {sprintf("%d", [i]): i | some i in numbers.range(1, 64)})
	_dropped(updates, "times") == {"1"}
	count(_dropped(updates, "states")) == 57
	"pass/project/k/repo/new" in {update.doc | some update in updates; update.op == "set"}
}

test_a_failure_ends_only_its_own_contents_pass if {
	updates := rules.updates with input as _git_result(false, {"new": 1, "other": 2})
	_dropped(updates, "times") == {"new"}
}
