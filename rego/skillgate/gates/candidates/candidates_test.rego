package skillgate.gates.candidates_test

import data.skillgate.gates.candidates
import data.skillgate.testing_test as t

_call(agent, fields) := t.before("make", object.union(
	{
		"layer": {"name": "project"},
		"evidence": {"agent": agent},
		"policy": {"artifact": {
			"candidateReasons": ["not_installed", "irrelevant"],
			"candidateExempt": [],
			"resourceRouting": {"enabled": true, "artifactMinScore": 0.45},
		}},
	},
	fields,
))

_pdf := {"candidates": {"pdf": 2}}

_skip(reason, installed) := {"facts": [
	t.fact({"kind": "skips"}, [{"skill": "pdf", "reason": reason}]),
	t.fact({"kind": "skills", "names": ["pdf"]}, installed),
]}

test_a_candidate_is_refused[words] if {
	some words, [agent, fields] in {
		"echo 'SKIP pdf reason=irrelevant'": [{}, {}],
		"echo 'SKIP pdf reason=own'": [{}, {"policy": {"artifact": {"candidateReasons": ["not_installed", "own"]}}}],
		"neither loaded": [{"skipped": {"project/pdf": 1, "user/pdf": 2}}, {}],
		"It is installed": [{}, _skip("not_installed", [{"name": "pdf"}])],
		"`lazy` is not one": [{}, _skip("lazy", [])],
	}
	given := _call(object.union(_pdf, agent), fields)
	t.says(candidates.findings, words) with input as given
	count(candidates.needs) == 2 with input as given
	t.records(candidates.updates, "artifact-deny")[0].tool == "Bash" with input as given
}

test_a_candidate_is_dealt_with[name] if {
	some name, [agent, fields, changes] in {
		"loaded": [{"skills": {"pdf": true}}, {}, set()],
		"waived before": [{"skipped": {"project/pdf": 2}}, {}, set()],
		"exempt": [{}, {"policy": {"artifact": {"candidateExempt": ["PDF"]}}}, set()],
		"being read": [{}, {"reads": [{"path": "/s/pdf/SKILL.md", "shown": true}]}, set()],
		"waived": [{}, _skip("irrelevant", [{"name": "pdf"}]), {["set", "skipped"]}],
		"uninstalled": [{}, _skip("not_installed", []), {["set", "skipped"]}],
	}
	given := _call(object.union(_pdf, agent), fields)
	candidates.findings == set() with input as given
	t.changes(candidates.updates) == changes with input as given
}

_writes := [{"op": "write", "path": "/p/a.md", "rel": "a.md"}]

_references(file) := t.fact({"kind": "references", "dir": "/s", "target": "/p/a.md"}, [object.union({"path": "references/r.md"}, file)])

_read := [t.file("/s/references/r.md", "1"), t.fact({"kind": "evidence", "scope": "agent", "doc": "read//s/references/r.md"}, {"read": {"sha256": "1"}})]

test_a_routed_reference[name] if {
	output := {"action": {"files": [{"path": "/p/a.md", "role": "output"}]}}
	some name, [fields, want] in {
		"fits the name": [{"writes": _writes, "facts": [_references({"score": 0.5})]}, {"artifact.read"}],
		"names the extension": [{"writes": _writes, "facts": [_references({"score": 0, "extension": true})]}, {"artifact.read"}],
		"fits an output": [{"managed": output, "facts": [_references({"score": 1})]}, {"artifact.read"}],
		"fits too little": [{"writes": _writes, "facts": [_references({"score": 0.4})]}, set()],
		"was read": [{"writes": _writes, "facts": array.concat([_references({"score": 1})], _read)}, set()],
	}
	given := _call({"routed": {"pdf": {"dir": "/s", "hasReferences": true}}}, fields)
	t.rules(candidates.findings) == want with input as given
	_references({}).need in candidates.needs with input as given
}

test_the_skills_own_text_stands_in_for_references if {
	routed := {"routed": {"pdf": {"dir": "/s", "hasReferences": false}}}
	t.says(candidates.findings, "Read all of /s/SKILL.md") with input as _call(routed, {"writes": _writes})
	candidates.findings == set() with input as _call(routed, {})
	candidates.findings == set() with input as _call(object.union(routed, {"skills": {"pdf": true}}), {"writes": _writes})
}
