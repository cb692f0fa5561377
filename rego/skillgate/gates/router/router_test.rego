package skillgate.gates.router_test

import data.skillgate.gates.router
import data.skillgate.testing_test as t

_match(name, fit, score) := {"name": name, "fit": fit, "score": score, "coverage": 1, "words": [name]}

_ranking(fields) := t.fact(router.route.expects[0], object.union(
	{
		"matches": [_match("a", 1, 0.9), _match("b", 0.8, 0.8), _match("c", 0.6, 0.1), _match("d", 0.55, 0.1), _match("e", 0.2, 0.9)],
		"installed": {},
		"trace": {"catalog": 5, "catalogHash": "h", "queryLen": 9},
	},
	fields,
))

_lexical := _ranking({"noJudge": "judge-unavailable"})

_judge_need := {"kind": "judge", "topK": 3, "characters": 200, "without": []}

_verdict(fields) := t.fact(_judge_need, object.union({"picks": [], "unknown": 0, "call": {}}, fields))

_prompt(facts, fields) := t.event("prompt", object.union({"source": "user", "facts": facts}, fields))

_names(skills) := [skill.name | some skill in skills]

_artifact := {"artifact": {
	"candidateReasons": ["irrelevant"],
	"resourceRouting": {"enabled": true, "minScore": 0.28, "minMargin": 0.02, "resourceMinScore": 0.22},
}}

_resources(name, paths, value) := t.fact({"kind": "resources", "skill": name, "limit": 5, "paths": paths}, object.union({"dir": "/s", "files": []}, value))

test_the_lexical_shortlist[name] if {
	some name, [fields, want] in {
		"the best and its neighbours": [{}, ["a", "b", "c"]],
		"a loaded skill": [{"evidence": {"agent": {"skills": {"a": true}}}}, ["b", "c", "d"]],
		"no neighbour is good enough alone": [{"loaded": ["a", "b"]}, []],
		"loaded skills included": [{"loaded": ["a"], "settings": {"includeLoaded": true}}, ["a", "b", "c"]],
		"a suppressed skill": [{"evidence": {"session": {"suggested": {"a": 1, "b": 2}}}}, ["a", "c", "d"]],
		"a higher threshold": [{"policies": {"project": {"router": {"minScore": 0.95}}}}, []],
		"the user's layer wins": [{"policies": {"project": {"router": {"minScore": 0.95}}, "user": {"router": {"minScore": 0.5}}}}, ["a", "b", "c"]],
		"a variable wins": [{"policies": {"system": {"router": {"minScore": 0.5}}}, "settings": {"minScore": 0.95}}, []],
		"a project cannot lift a demand": [{"policies": {"project": {"router": {"topK": 0}}, "user": _artifact}}, ["a", "b", "c"]],
	}
	_names(router.skills) == want with input as _prompt([_lexical], fields)
}

test_suppression_is_recorded if {
	fields := {"evidence": {"session": {"suggested": {"a": 2, "e": 2}}}}
	t.records(router.updates, "injected")[0].suppressed == ["a"] with input as _prompt([_lexical], fields)
	t.records(router.updates, "none")[0].suppressed == ["e"] with input as _prompt([_ranking({}), _verdict({"picks": [{"name": "e"}]})], fields)
}

test_nothing_is_asked_for[name] if {
	some name, fields in {
		"a host's prompt": {"source": "host"},
		"off": {"settings": {"off": "x"}},
		"off here": {"evidence": {"session": {"switches": {"off": true}}}},
	}
	router.needs == set() with input as _prompt([], fields)
}

test_a_skipped_prompt_leaves_only_a_record[stage] if {
	some stage, fields in {"empty-snapshot": {"trace": {"catalog": 0}}, "empty-query": {"trace": {"queryLen": 1}}, "skip-self": {"own": true}}
	given := _prompt([_ranking(fields)], {})
	[update.value.stage | some update in router.updates] == [stage] with input as given
	router.context == set() with input as given
}

test_an_empty_pool_and_a_failure_are_recorded if {
	t.records(router.updates, "empty-pool")[0] with input as _prompt([_ranking({}), {"need": _judge_need, "missing": true}], {})
	t.records(router.updates, "empty-snapshot")[0].error == "x" with input as _prompt([{"need": _lexical.need, "error": "x"}], {})
}

test_the_judge[decision] if {
	some decision, [verdict, stage, want] in {
		"pick": [{"picks": [{"name": "e"}]}, "injected", ["e"]],
		"none": [{}, "none", []],
		"unsure": [{"unsure": true}, "none", []],
		"fallback": [{"failure": "judge-error"}, "injected", ["a", "b", "c"]],
	}
	given := _prompt([_ranking({}), _verdict(verdict)], {})
	_names(router.skills) == want with input as given
	t.records(router.updates, stage)[0].decision == decision with input as given
}

test_the_breaker[name] if {
	some name, [failure, state, reason, want] in {
		"a first timeout": ["judge-timeout", {}, "judge-timeout", {"add"}],
		"a second": ["judge-timeout", {"timeouts": 1}, "judge-timeout-banned", {"add", "set"}],
		"an error": ["judge-error", {"timeouts": 1}, "judge-error", set()],
		"a useless reply": ["all-unknown", {"timeouts": 1}, "all-unknown", {"delete"}],
	}
	updates := router.updates with input as _prompt([_ranking({}), _verdict({"failure": failure})], {"evidence": {"session": {"judge": state}}})
	{update.op | some update in updates; update.section == "judge"} == want
	t.records(updates, "injected")[0].judgeReason == reason
}

test_a_banned_judge_is_not_asked if {
	given := _prompt([_ranking({})], {"evidence": {"session": {"judge": {"bannedAt": 900000}}}})
	not _judge_need in router.needs with input as given
	t.records(router.updates, "injected")[0].judgeReason == "judge-banned" with input as given
	_judge_need in router.needs with input as object.union(given, {"time": 1300000})
}

test_a_route_comes_first_and_names_its_reference if {
	row := {"skill": "scientific-writing", "patterns": ["p"], "unless": [], "read": ["references/imrad_structure.md"]}
	facts := [
		_ranking({"noJudge": "judge-disabled", "installed": {"scientific-writing": "b"}}),
		t.fact({"kind": "route", "patterns": row.patterns, "unless": row.unless}, true),
		_resources("b", row.read, {"present": row.read}),
	]
	given := _prompt(facts, {"policies": {"project": {"router": {"routes": {"writing": row}}}}})
	_names(router.skills) == ["b", "a", "c"] with input as given
	router.needs == {fact.need | some fact in facts} with input as given
	contains(concat("", router.context), "- b: the `writing` route matches\n  READ FIRST: /s/references/imrad_structure.md") with input as given
}

test_only_an_artifact_section_makes_demands if {
	files := [{"path": "references/x.md", "score": 0.3}, {"path": "scripts/y.py", "score": 1}]
	facts := [_lexical, _resources("a", [], {"files": files})]
	t.changes(router.updates) == {["add", "suggested"]} with input as _prompt(facts, {})
	given := _prompt(facts, {"policies": {"project": _artifact}, "evidence": {"agent": {"routed": {}}}})
	t.changes(router.updates) == {["add", "suggested"], ["set", "candidates"], ["set", "routed"], ["delete", "routed"]} with input as given
	contains(concat("", router.context), "READ FIRST: /s/references/x.md\n  available: /s/scripts/y.py") with input as given
}

test_a_loaded_skill_keeps_its_references_under_an_artifact_section if {
	facts := [
		_ranking({"noJudge": "judge-disabled", "matches": [object.union(_match("a", 1, 1), {"hasFiles": true})]}),
		_resources("a", [], {"files": [{"path": "references/x.md", "score": 1}]}),
	]
	router.context == set() with input as _prompt(facts, {"loaded": ["a"]})
	contains(concat("", router.context), "- a: matches a\n  READ FIRST") with input as _prompt(facts, {})
	contains(concat("", router.context), "- a: already loaded") with input as _prompt(facts, {"loaded": ["a"], "policies": {"user": _artifact}})
}

test_the_catalog_is_listed_once if {
	listing := t.fact({"kind": "listing", "characters": 160}, "- a: b")
	given := _prompt([_ranking({"unlisted": true, "matches": []}), listing], {})
	listing.need in router.needs with input as given
	not listing.need in router.needs with input as object.union(given, {"evidence": {"agent": {"catalog": {"listed": "h"}}}})
	contains(concat("", router.context), "- a: b\n</available_skills>") with input as given
	t.records(router.updates, "catalog-fallback")[0].entries == 5 with input as given
}

test_a_locked_layers_demand_holds[name] if {
	locked := {"layers": [{"name": "system", "locked": true}], "policies": {"system": _artifact}}
	some name, fields in {
		"while off": {"settings": {"off": "SKILLGATE"}},
		"against a variable": {"settings": {"topK": 0}},
		"against the user's layer": {"policies": {"user": {"router": {"topK": 0}}}},
	}
	["set", "candidates"] in t.changes(router.updates) with input as _prompt([_lexical], object.union(locked, fields))
}
