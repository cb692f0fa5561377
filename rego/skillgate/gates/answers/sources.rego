package skillgate.gates.answers

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# What answers are checked against. It is kept in documents of its own, which other decisions do not load.

needs contains _own_words

needs contains _result

updates contains evidence.put("call", _at.ofCall.section, _at.ofCall.key, object.remove(facts.value(_own_words), ["files"]))

updates contains evidence.on_pass(object.union(update, {"doc": concat("", [_written, path])})) if {
	some path, packed in facts.value(_own_words).files
	update := evidence.put("session", _at.ofFile.section, _at.ofFile.key, packed)
}

updates contains _kept(evidence.put("session", _at.results, name, result)) if {
	result := facts.value(_result).result
	name := evidence.key([result.call, result.numbers])
}

updates contains _kept(evidence.drop("session", _at.results, name)) if some name in facts.value(_result).evicted

updates contains evidence.put("session", "answers", "incomplete", true) if {
	some loss in ["cut", "evicted"]
	facts.value(_result)[loss]
}

# The same call failing twice is one failure.
updates contains _kept(evidence.put("session", _at.failures, concat("", [failure.tool.hash, failure.subject.hash]), failure)) if {
	failure := facts.value(_result).failure
}

updates contains _kept(evidence.drop("session", _at.failures, name)) if some name in facts.value(_result).evictedFailures

updates contains _kept(evidence.drop("session", _at.failures, "")) if {
	_reads_output
	input.source == "user"
}

# The facts read back what they gave from these places.
_at := data.skillgate.gates.answers.keptAt

_document := "answers/sources"

_written := "answers/written/"

_kept(update) := object.union(update, {"doc": _document})

_own_words := {"kind": "answer.call", "written": _written, "printers": printers} if {
	input.event == "tool.before"
	_reads_output
	printers := [call.seq |
		some call in input.shell.calls
		_prints_its_arguments(call)
	]
}

_prints_its_arguments(call) if lower(call.program) in data.skillgate.gates.answers.printers

_prints_its_arguments(call) if {
	lower(object.get(call, "family", call.program)) in data.skillgate.gates.answers.interpreters
	some argument in call.args
	argument in {"-c", "-e", "-E", "-p", "-r", "--eval", "eval"}
}

# It repeats the message.
_prints_its_arguments(call) if [call.program, call.operands[0]] == ["git", "commit"]

# A result that is repeated, unpaired or for a denied call has no note.
_result := {"kind": "answer.result", "doc": _document, "limits": data.skillgate.gates.answers.limits, "maxFailures": 32} if {
	input.evidence.call[_at.ofCall.section]
}
