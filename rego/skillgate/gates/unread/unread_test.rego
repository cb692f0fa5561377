package skillgate.gates.unread_test

import data.skillgate.gates.unread

_rest := {"seq": 1, "script": "/p/a.sh", "line": 9}

_line(rest) := {"shell": {"calls": [{"seq": 1, "runs": "a.sh"}], "unread": [rest]}, "reads": [], "policies": {}}

test_it_asks_only_if_the_search_finds_something_or_fails[says] if {
	needs := unread.needs with input as _line(_rest)
	some says, [answer, asks] in {
		"nothing": [{"value": {"line": 0, "word": ""}}, 0],
		"line 12 has `rm`": [{"value": {"line": 12, "word": "rm"}}, 1],
		"from line 12": [{"value": {"line": 12, "word": ""}}, 1],
		"it is gone": [{"error": "it is gone"}, 1],
	}
	answered := [object.union(answer, {"need": need}) | some need in needs]
	findings := unread.findings with input as object.union(_line(_rest), {"facts": answered})
	count(findings) == asks
	every finding in findings {
		contains(finding.reason, says)
	}
}

test_what_follows_an_exit_matters_only_if_the_script_is_read_as_data[seq] if {
	some seq, want in {1: 0, 2: 1}
	line := object.union(_line(object.union(_rest, {"afterExit": true})), {"reads": [{"seq": seq, "path": "/p/a.sh"}]})
	count(unread.needs) == want with input as line
}

test_only_rules_that_stop_a_call_are_searched_for if {
	policy := {
		"rules": [{"effect": "deny"}, {"effect": "warn"}, {"effect": "ask", "mode": "observe"}],
		"protect": ["train.py"],
		"index": {
			"commands": {"git": [{"owner": {"rule": 0}}], "curl": [{"owner": {"rule": 1}}], "wget": [{"owner": {"rule": 2}}]},
			"writes": [{"owner": {"rule": 0}, "glob": {"source": "src/**"}}],
		},
	}
	needs := unread.needs with input as object.union(_line(_rest), {"policies": {"project": policy}})
	words := {word | some need in needs; some word in need.words}
	words & {"git", "curl", "wget", "src/**", "train.py", "bash"} == {"git", "src/**", "train.py", "bash"}
}

test_the_question_is_that_of_a_locked_layer_whose_rule_may_hide[word] if {
	policy := {"rules": [{"effect": "deny"}], "index": {"commands": {"deploy": [{"owner": {"rule": 0}}]}}}
	line := object.union(_line(_rest), {"layers": [{"name": "system", "locked": true}], "policies": {"system": policy}})
	needs := unread.needs with input as line
	some word, layer in {"deploy": "system", "rm": ""}
	answered := [{"need": need, "value": {"line": 12, "word": word}} | some need in needs; word in need.words]
	findings := unread.findings with input as object.union(line, {"facts": answered})
	[object.get(finding, "layer", "") | some finding in findings] == [layer]
}
