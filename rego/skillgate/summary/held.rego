package skillgate.summary

import data.skillgate.lib.evidence

# METADATA
# description: The names of the documents that hold the last runs of the checks in the root.
# entrypoint: true
shelves contains _shelf(layer, key) if {
	some layer, policy in input.policies
	some key, _ in policy.index.proofs
}

# METADATA
# description: A whole session's evidence, for a program that embeds the engine.
# entrypoint: true
held := {
	"skills": session.skills,
	"reads": sort([trim_prefix(name, _main_reads) | some name, _ in _stored; startswith(name, _main_reads)]),
	"checks": {source: max(runs)[1] | some source, runs in _runs},
	"counts": {id: max(counts) | some id, counts in _counts},
	"documents": {trim_right(name, "/"): document | some name, document in _stored; name != "session/engine"},
}

# These entry points have the documents, by name, beside an event's input.
_stored := object.get(input, "documents", {})

_main_reads := "agent//read/"

_shelf(layer, key) := concat("/", ["proof", layer, key, input.root])

_runs[proof.check.source] contains [run.time, run.passed] if {
	some layer, policy in input.policies
	some key, proof in policy.index.proofs
	some run in array.concat(
		[kept | kept := _stored[_shelf(layer, key)].proof.run],
		[kept | kept := _section("passed")[evidence.key([layer, key, input.root])]],
	)
}

_counts[concat(".", ["rule", rule.id])] contains _section("counts")[concat(":", [layer, rule.id])] if {
	some layer, policy in input.policies
	some rule in policy.rules
}
