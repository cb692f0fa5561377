package skillgate.gates.rules_test

import data.skillgate.gates.rules
import data.skillgate.testing_test as t

_any_glob(regexp) := {"source": regexp, "regexp": regexp, "folder": "."}

_words(program, subcommands) := {"source": program, "program": program, "subcommands": subcommands, "flags": [], "words": []}

# An object of conditions, as the policy's reader compiles it.
_group(name, written, compiled) := object.union(written, {"compiled": object.union({"name": name, "keys": sort(object.keys(written))}, compiled)})

_only_if(written, compiled) := {"if": [_group("if/0", written, compiled)]}

_with_glob(key, regexp) := _only_if({key: []}, {"globs": {key: [_any_glob(regexp)]}})

_exempting := {"unless": [_group("unless/0", {"path": []}, {"globs": {"path": [_any_glob("^a/")]}})]}

_on(branch) := {"branch": {"value": {"branches": [branch]}}}

_matching(kind) := {kind: {"value": {"matches": true, "at": "there"}}}

_narrowed(fields) := object.union({"id": "r", "effect": "deny", "require": [], "narrowing": " if so", "change": {"tests": {}}}, fields)

_watching(positions) := {
	"commands": {"git": [{"owner": {"rule": position}, "pattern": _words("git", [])} | some position in positions]},
	"writes": [{"owner": {"rule": position}, "glob": _any_glob(".")} | some position in positions],
	"tools": [{"owner": {"rule": position}, "glob": _any_glob("^q$")} | some position in positions],
	"agentTypes": [{"owner": {"rule": position}, "glob": _any_glob("^helper$")} | some position in positions],
	"anyTool": "^q$",
}

_under(written, event) := object.union(event, {
	"layer": {"name": "project"},
	"policy": {"rules": written, "index": _watching(numbers.range(0, count(written) - 1))},
})

# Answers each need by its kind.
_answered(given, by_kind) := object.union(given, {"facts": array.concat(given.facts, answers)}) if {
	# regal ignore:with-outside-test-context
	needs := rules.needs with input as given
	answers := [object.union({"need": need}, by_kind[need.kind]) | some need in needs]
}

_found(written, event, by_kind) := findings if {
	given := _answered(_under(written, event), by_kind)

	# regal ignore:with-outside-test-context
	findings := rules.findings with input as given
}

_effects(findings) := [finding.effect | some finding in findings]

_git(command, fields) := t.before(command, {"shell": {"calls": [object.union(t.call(1, command), fields)]}})

_access(fields) := object.union({"seq": 0, "op": "write", "path": "/p/a/b", "real": "/p/a/b", "rel": "a/b", "realRel": "a/b", "checkout": "/p"}, fields)

_file_write(fields) := t.event("tool.before", {"tool": {"kind": "write", "name": "Write"}, "writes": [_access(fields)]})

_change_of(passes) := {"change": {"value": {"files": [{"path": "a/b", "op": "edit", "count": 2, "branch": "main", "passes": passes}], "places": ["a"]}}}

_call_cases := {
	"command": [_only_if({"command": []}, {"patterns": [_words("git", ["stash"])]}), _git("git stash", {}), {}, ["deny"]],
	"another command": [_only_if({"command": []}, {"patterns": [_words("git", ["stash"])]}), _git("git log", {}), {}, []],
	"a command that may be": [_only_if({"command": []}, {"patterns": [_words("git", ["stash"])]}), _git("git $X", {"dynamic": [0]}), {}, ["ask"]],
	"a variable": [_only_if({"matches": "^A=1 git"}, {}), _git("git log", {"variables": ["A=1"]}), {}, ["deny"]],
	"the root": [_with_glob("in", `^\.$`), _git("git log", {}), {}, ["deny"]],
	"another folder": [_with_glob("in", `^\.$`), _git("git log", {"cwd": "/p/a"}), {}, []],
	"an unknown folder": [_with_glob("in", `^\.$`), _git("git log", {"cwd": ""}), {}, ["ask"]],
}

_file_cases := {
	"a path": [_with_glob("path", "^a/"), _file_write({}), {}, ["deny"]],
	"an exempt path": [_exempting, _file_write({}), {}, []],
	"a link from it": [_exempting, _file_write({"real": "/p/c", "realRel": "c"}), {}, ["deny"]],
	"a new file": [_only_if({"op": ["create"], "recursive": false}, {}), _file_write({}), {}, ["deny"]],
	"an old file": [_only_if({"op": ["create"]}, {}), _file_write({"exists": true}), {}, []],
	"a folder": [_only_if({"op": ["create"]}, {}), _file_write({"exists": true, "isDir": true}), {}, ["deny"]],
	"a move": [_only_if({"op": ["delete"]}, {}), _file_write({"op": "move"}), {}, ["deny"]],
	"an own file": [_only_if({"earlier": ["create"]}, {}), _file_write({}), {"evidence": {"value": {"ops": {"create": true}}}}, ["deny"]],
	"a line": [_only_if({"adds": "x"}, {}), _file_write({}), {"lines": {"value": {"added": "a/b:1"}}}, ["deny"]],
	"no line": [_only_if({"adds": "x"}, {}), _file_write({}), {"lines": {"value": {}}}, []],
	"an unreadable file": [_only_if({"removes": "x"}, {}), _file_write({}), {"lines": {"error": "no access"}}, ["deny"]],
}

_git_cases := {
	"a committed line": [_only_if({"removes": "x"}, {}), _git("git commit", {}), _change_of({"if/0": {"removed": "a/b:1"}}), ["deny"]],
	"a committed file": [_only_if({"op": ["edit"]}, {}), _git("git commit", {}), _change_of({"if/0": {}}), ["deny"]],
	"a change": [_only_if({"changed": ["a"]}, {}), _git("git log", {}), _change_of({"if/0/changed": {}}), ["deny"]],
	"another change": [_only_if({"changed": ["a"]}, {}), _git("git push", {}), _change_of({}), []],
	"an unforeseen change": [_only_if({"changed": ["a"]}, {}), _git("git push", {}), {"change": {"value": {"files": [], "unforeseen": "`x`"}}}, ["deny"]],
	"an unknown change": [_only_if({"changed": ["a"]}, {}), _git("git push", {}), {"change": {"value": {"files": [], "unknown": true}}}, ["ask"]],
	"a branch": [_with_glob("branch", "^m"), _git("git push", {}), _on({"name": "main"}), ["deny"]],
	"the default branch": [_only_if({"branch": ["@default"]}, {}), _git("git push", {}), _on({"name": "a", "isDefault": true}), ["deny"]],
	"an unknown branch": [_only_if({"branch": ["main"]}, {}), _git("git push", {}), _on({"unknown": true}), ["ask"]],
	"work": [_only_if({"dirty": true}, {}), _git("git log", {}), {"dirty": {"value": {"names": ["a"], "count": 1}}}, ["deny"]],
	"no loss": [_only_if({"loses": true}, {}), _git("git reset", {}), {"loss": {"value": {"names": [], "count": 0}}}, []],
	"no git": [_only_if({"loses": true}, {}), _git("git reset", {}), {"loss": {"missing": true}}, ["deny"]],
}

_text_cases := {
	"a message": [_only_if({"message": "^wip"}, {}), _git("git tag", {"message": {"text": "wip \ufffc"}}), {}, ["deny"]],
	"an unknown message": [_only_if({"message": "^wip.$"}, {}), _git("git tag", {"message": {"text": "wip\ufffc"}}), {}, ["ask"]],
	"a message in a file": [_only_if({"message": "a"}, {}), _git("git tag", {"message": {"text": "", "sources": []}}), _matching("message"), ["deny"]],
	"an argument": [_only_if({"input": {"sql": "drop"}}, {}), t.event("tool.before", {"tool": {"name": "q"}}), _matching("argument"), ["deny"]],
	"the main agent": [_with_glob("agent", ""), _git("git log", {}), {}, []],
	"a sub-agent": [_with_glob("agent", ""), t.event("tool.before", {"agent": {"id": "1"}, "tool": {"type": "helper"}}), {}, ["deny"]],
}

test_a_condition_on_a_call[name] if {
	some name, [rule, event, by_kind, effects] in _call_cases
	_effects(_found([_narrowed(rule)], event, by_kind)) == effects
}

test_a_condition_on_a_file[name] if {
	some name, [rule, event, by_kind, effects] in _file_cases
	_effects(_found([_narrowed(rule)], event, by_kind)) == effects
}

test_a_condition_on_git[name] if {
	some name, [rule, event, by_kind, effects] in _git_cases
	_effects(_found([_narrowed(rule)], event, by_kind)) == effects
}

test_a_condition_on_a_text_or_an_agent[name] if {
	some name, [rule, event, by_kind, effects] in _text_cases
	_effects(_found([_narrowed(rule)], event, by_kind)) == effects
}

test_a_finding_cites_the_line_and_says_how_to_mend_it if {
	findings := _found([_narrowed(_only_if({"adds": "x"}, {}))], _git("git commit", {}), _change_of({"if/0": {"added": "a/b:7"}}))
	t.says(findings, "(a/b:7)")
	t.says(findings, "Take that line out and stage that")
}

test_a_failed_fact_replaces_the_authors_fix if {
	rule := _narrowed(object.union(_only_if({"adds": "x"}, {}), {"reason": "No x.", "fix": "Use y."}))
	{finding.fix | some finding in _found([rule], _file_write({}), {"lines": {"error": "no access"}})} == {"Tell the user."}
}

test_no_fact_is_asked_for_once_a_cheap_condition_fails if {
	rule := _narrowed(_only_if({"adds": "x", "op": ["delete"]}, {}))
	rules.needs == set() with input as _under([rule], _file_write({}))
}

test_a_projects_layer_asks_for_no_line_outside_the_project if {
	outside := object.union(_file_write({}), {"writes": [object.remove(_access({}), ["checkout"])]})
	rules.needs == set() with input as _under([_narrowed(_only_if({"adds": "x"}, {}))], outside)
}

_with_log := {"id": "r", "effect": "deny", "require": [{"changed": ["LOG"]}], "change": {"tests": {}}}

test_a_change_must_have_a_file if {
	t.says(_found([_with_log], _git("git push", {}), _change_of({})), "This push must also change LOG. Update LOG and commit that")
	_found([_with_log], _git("git push", {}), _change_of({"require/0": {}})) == set()
	_found([_with_log], _git("git push", {}), {"change": {"value": {"files": []}}}) == set()
}

_template := {"id": "r", "effect": "deny", "require": [], "each": "*", "change": {"each": "*"}}

_made_for(place, calls) := {"id": "r", "effect": "deny", "require": [], "each": "*", "place": place, "template": 0, "calls": calls}

_places_found(event, by_kind) := {split(finding.reason, ":")[0] |
	some finding in _found([_template, _made_for("a", []), _made_for("b", [1])], event, by_kind)
}

test_a_push_is_about_the_places_of_its_change if _places_found(_git("git push", {}), _change_of({})) == {"For a"}

test_a_write_is_about_its_own_place if _places_found(_file_write({}), {}) == {"For a"}

test_a_call_is_about_a_place_that_it_names_if_that_exists if {
	_places_found(_git("git log", {}), object.union(_change_of({}), {"stat": {"value": {}}})) == {"For b"}
	_places_found(_git("git log", {}), object.union(_change_of({}), {"stat": {"missing": true}})) == {"For a"}
}

test_too_many_places_are_for_the_user if {
	many := [_made_for(sprintf("p%d", [i]), []) | some i in numbers.range(0, 100)]
	given := object.union(_under([_template], _file_write({})), {"policy": {"rules": array.concat([_template], many)}})
	t.says(rules.findings, "more than 100 places") with input as given
}

test_a_count_starts_again_in_each_turn if {
	rule := {"id": "r", "effect": "deny", "require": [{"atMost": 1, "per": "turn"}]}
	counted := {"turnCounts": {"project:r": {"turn": 1, "count": 1}}}
	_effects(_found([rule], t.before("git push", {"evidence": {"session": object.union(counted, {"turn": {"count": 1}})}}), {})) == ["deny"]
	_found([rule], t.before("git push", {"evidence": {"session": object.union(counted, {"turn": {"count": 2}})}}), {}) == set()
}

test_something_must_have_come_first if {
	rule := {"id": "r", "effect": "deny", "require": [{"after": {"command": ["plan"]}, "afterKey": "k"}]}
	_effects(_found([rule], t.before("git push", {}), {})) == ["deny"]
	_found([rule], t.before("git push", {"evidence": {"session": {"happened": {"project:k": "`plan`"}}}}), {}) == set()
}

test_a_call_is_not_repeated_on_the_same_files if {
	rule := {"id": "r", "effect": "deny", "require": [{"atMost": 1, "per": "content"}]}
	first := _answered(_under([rule], t.before("git log", {})), {"tree": {"value": {"digest": "one"}}})
	updates := rules.updates with input as first
	some update in updates
	update.section == "repeats"
	again := t.before("git log", {"evidence": {"session": {"repeats": {update.key: update.value}}}})
	_effects(_found([rule], again, {"tree": {"value": {"digest": "one"}}})) == ["deny"]
	_found([rule], again, {"tree": {"value": {"digest": "two"}}}) == set()
}
