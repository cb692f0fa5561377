package skillgate.gates.format_test

import data.skillgate.gates.format
import data.skillgate.testing_test as t

_catalog(row, names) := t.fact({"kind": "skills", "names": format.table[row].skills}, [{"name": name} | some name in names])

_pdf(fields) := t.before("pdftotext a.pdf", object.union({"facts": [_catalog("pdf", ["docs:pdf"])]}, fields))

test_a_program_needs_its_skill_by_the_installed_name if {
	t.says(format.findings, "Load the skill `docs:pdf` with the Skill tool") with input as _pdf({"host": "claude"})
	t.changes(format.updates) == {["add", "denials"], ["add", "denied"]} with input as _pdf({})
	{need.kind | some need in format.needs} == {"skills"} with input as _pdf({})
}

test_code_needs_its_skill[words] if {
	some words, code in {"import openpyxl": {"imports": ["openpyxl"], "calls": []}, "read_excel()": {"imports": [], "calls": ["pandas.read_excel"]}}
	t.says(format.findings, words) with input as t.before("python", {"shell": {"code": [code]}, "facts": [_catalog("xlsx", ["xlsx"])]})
}

test_it_is_silent[name] if {
	some name, fields in {
		"once loaded": {"evidence": {"agent": {"skills": {"docs:pdf": true}}}},
		"with no skill installed": {"facts": [_catalog("pdf", [])]},
		"after three denials": {"evidence": {"session": {"denials": {"docs:pdf": 3}}}},
		"with a count of 0": {"settings": {"maxDeny": 0}},
		"when the variable says so": {"settings": {"formatGate": false}},
		"when the user's layer says so": {"policies": {"user": {"formats": {"pdf": {"enabled": false}}}}},
	}
	format.findings == set() with input as _pdf(fields)
}

test_a_project_cannot_switch_a_row_off if {
	count(format.findings) == 1 with input as _pdf({"policies": {"project": {"formats": {"pdf": {"enabled": false}}}}})
}

test_a_layers_row_is_that_layers if {
	policies := {"project": {"formats": {"bam": {"skills": ["bio"], "programs": ["samtools"]}}}}
	facts := [t.fact({"kind": "skills", "names": ["bio"]}, [{"name": "bio"}])]
	{finding.layer | some finding in format.findings} == {"project"} with input as t.before("samtools", {"policies": policies, "facts": facts})
}

test_passes_are_recorded if {
	count(t.records(format.updates, "gate-skip")) == 1 with input as _pdf({"facts": [_catalog("pdf", [])]})
	count(t.records(format.updates, "gate-giveup")) == 1 with input as _pdf({"settings": {"maxDeny": 0}})
}

test_a_load_resets_the_count if {
	given := t.event("prompt", {"loaded": ["docs:pdf"], "evidence": {"session": {"denials": {"pdf": 2}}}})
	t.changes(format.updates) == {["delete", "denials"]} with input as given
}

test_a_locked_layers_row_holds[name] if {
	locked := {"layers": [{"name": "system", "locked": true}], "policies": {"system": {"formats": {"pdf": {}}}}}
	some name, fields in {
		"after three denials": {"evidence": {"session": {"denials": {"docs:pdf": 3}}}},
		"with the gate off": {"settings": {"formatGate": false}},
		"with no denial allowed": {"settings": {"maxDeny": 0}},
	}
	[finding.layer | some finding in format.findings] == ["system"] with input as _pdf(object.union(locked, fields))
}
