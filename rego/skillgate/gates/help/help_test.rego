package skillgate.gates.help_test

import data.skillgate.gates.help
import data.skillgate.lib.evidence
import data.skillgate.testing_test as t

_loaded(command, fields) := t.before(command, object.union({"evidence": {"agent": {"skills": {"bioinformatics-toolkit": true}}}}, fields))

_shown(at) := {"evidence": {"session": {"help": {"mafft": {"time": at, "policy": evidence.key([])}}}}}

test_verdicts[name] if {
	some name, [given, want] in {
		"before the toolkit": [t.before("mafft a", {}), 0],
		"after the toolkit": [_loaded("mafft a", {}), 1],
		"its version": [_loaded("mafft --version", {}), 0],
		"its help": [_loaded("mafft -h", {}), 0],
		"after its help": [_loaded("mafft a", _shown(900000)), 0],
		"help from the future": [_loaded("mafft a", _shown(1000001)), 1],
		"a project shortens the time": [_loaded("mafft a", object.union(_shown(900000), {"policies": {"project": {"ttl": 5}}})), 1],
		"the user lengthens it": [_loaded("mafft a", object.union(_shown(0), {"time": 5000000, "policies": {"user": {"ttl": 9000000}}})), 0],
		"a row without a skill": [t.before("bwa a", {"policies": {"project": {"help": {"b": {"programs": ["bwa"]}}}}}), 1],
	}
	count(help.findings) == want with input as given
}

test_a_help_call_is_noted if t.changes(help.updates) == {["set", "help"]} with input as t.before("mafft --help", {})

test_usage_text_is_the_proof[shown] if {
	asked := t.after({"help": {"mafft": 999000}}, {"result": {"ok": false}})
	needs := help.needs with input as asked
	some shown, kept in {true: {["set", "help"]}, false: set()}
	some need in needs
	need.kind == "output"
	updates := help.updates with input as object.union(asked, {"facts": [t.fact(need, shown), t.summary]})
	t.changes(updates) == kept
	receipt := t.records(updates, "compliance-result")[0]
	[receipt.evidence, receipt.wallMs, receipt.policySha256] == [shown, 1000, "no-policy"]
}
