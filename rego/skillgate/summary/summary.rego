# METADATA
# description: Says what evidence means, for `status`, `explain`, the page and the logs. No verdict depends on it.
package skillgate.summary

import data.skillgate.lib.switches

# METADATA
# description: The state of a session and its agent.
# entrypoint: true
session := {
	"off": concat("", [switch | switch := switches.off]),
	"skills": sort([name | some name, _ in input.evidence.agent.skills]),
	"proofs": (count(_section("proofs")) + count(_section("help"))) + object.get(_section("proved"), "count", 0),
	"running": count(_section("running")),
	"denials": _section("denied"),
}

# The row of a pruning has no evidence.
_section(name) := object.get(input.evidence, ["session", name], {})

# METADATA
# description: For each fetched document, by its position in the facts, `lookedFor` and `found` in words.
# entrypoint: true
documents[position] := {"lookedFor": _looked_for(split(fact.need.doc, "/")), "found": _found(object.get(fact, "value", {}))} if {
	some position, fact in _documents
}

# METADATA
# description: For each fetched document, the `times` at which its values were recorded, or a `record` that came with them.
# entrypoint: true
origins[position] := {"record": {"stage": "file-read", "path": trim_prefix(fact.need.doc, "read/")}} if {
	some position, fact in _documents
	startswith(fact.need.doc, "read/")
}

origins[position] := {"times": {section: _times(values) | some section, values in fact.value}} if {
	some position, fact in _documents
	fact.need.scope == "shared"
	not startswith(fact.need.doc, "read/")
}

_documents[position] := fact if {
	some position, fact in input.facts
	fact.need.kind == "evidence"
}

# A proof has its `time`, and a waiver its `from`.
_times(values) := {key: max(times) |
	some key, value in values
	times := [at | some name in ["time", "from"]; at := value[name]; is_number(at)]
}

default _looked_for(_) := ""

_looked_for(steps) := "waivers" if steps[0] == "waivers"

_looked_for(steps) := sprintf("this agent's whole read of %s", [trim_prefix(path, concat("", [input.root, "/"]))]) if {
	steps[0] == "read"
	path := concat("/", array.slice(steps, 1, count(steps)))
}

_looked_for(steps) := sprintf("the checkout's last run of `%s`", [check.source]) if {
	steps[0] == "proof"
	check := input.policies[steps[1]].index.proofs[steps[2]].check
}

_looked_for(steps) := sprintf(form, [check.source]) if {
	form := {"pass": "a pass of `%s` on that content", "passes": "the repository's other passes of `%s`"}[steps[0]]
	check := input.policies[steps[1]].index.proofs[steps[2]].check
}

_looked_for(steps) := "this session's last run of an action's check" if steps[0] == "checked"

_looked_for(steps) := _of_action[steps[1]] if steps[0] == "cluster"

_of_action := {
	"checked": "the last `skillgate run` of an action's check",
	"launch": "the action's last launch by an agent",
	"run": "the action's last `skillgate run`",
}

default _found(_) := ""

_found(document) := sprintf("read at SHA-256 %s", [substring(document.read.sha256, 0, 12)])

_found(document) := sprintf("%d in all", [count(document.times)])

_found(document) := _or_none(concat(", ", waivers)) if {
	document.rules
	waivers := [$"{rule} until {_clock(waiver.until)}" | some rule, waiver in document.rules; waiver.until > input.time]
}

_found(document) := sprintf("it %s at %s", [ending, _clock(run.time)]) if {
	run := document.proof.run
	ending := {true: "passed", false: "failed"}[run.passed]
}

_clock(milliseconds) := time.format([milliseconds * 1000000, "Local", "2006-01-02 15:04:05"])

_or_none("") := "none"

_or_none(text) := text if text != ""
