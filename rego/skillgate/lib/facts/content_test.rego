package skillgate.lib.facts_test

import data.skillgate.lib.facts

_event := {"root": "/p", "cwd": "/p", "checkouts": {"/tree": "/tree", "/elsewhere": ""}}

_need := facts.argument("sql", "drop")

test_yes_has_many_forms[answer] if {
	some answer in [true, {"matches": true}, {"added": "a:1"}, {"removed": "a:1"}, {"passed": true}, {"paths": ["a"]}, {"count": 1}]
	facts.holds(_need) with input.facts as [facts.given(_need, answer)]
}

test_so_has_no[answer] if {
	some answer in [false, {"matches": false}, {}, {"passed": false}, {"paths": []}, {"count": 0}]
	not facts.holds(_need) with input.facts as [facts.given(_need, answer)]
	not facts.unknown(_need) with input.facts as [facts.given(_need, answer)]
}

test_what_only_a_run_would_tell_is_unknown[answer] if {
	some answer in [{"unknown": true}, {"unforeseen": "git pull"}, {"branches": [{"unknown": true}]}]
	facts.unknown(_need) with facts.value as answer
}

test_branches_are_named if {
	facts.branches(facts.branch({})) == {"main"} with facts.value as {"branches": [{"name": "main"}, {"unknown": true}]}
}

test_the_first_place_is_cited[cited] if {
	some cited, answer in {"(a:1)": {"added": "a:1", "removed": "a:2"}, "(b:2)": {"files": [{"passes": {}}, {"passes": {"fits": {"added": "b:2"}}}]}, "": true}
	facts.cite(_need) == cited with facts.value as answer
}

test_a_call_is_judged_in_its_checkout[cwd] if {
	some cwd, dir in {"/p/sub": "/p", "/tree": "/tree", "/elsewhere": "", "": "/p"}
	facts.dirty({"seq": 2, "cwd": cwd}) == {"kind": "dirty", "dir": dir, "call": 2} with input as _event
}

test_needs_can_be_made_without_an_input if {
	facts.change({}, {}).dir == "."
	facts.proof("tests").layer == "project"
	facts.turn_change("todos").layer == "project"
	facts.adds({"path": "a"}, "x") != facts.removes({"path": "a"}, "x")
	facts.answer_matches("x").pattern == "x"
}
