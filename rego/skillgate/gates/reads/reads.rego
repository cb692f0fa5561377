# METADATA
# description: Records whole reads, by a read tool or by a command whose output holds the file. It objects to nothing.
package skillgate.gates.reads

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.reads

needs contains facts.file(path) if some path in _shown

needs contains need if {
	some path, _ in _ended
	some need in [facts.file(path), reads.note(path)]
}

needs contains _printed(path) if {
	input.tool.kind == "shell"
	some path, _ in _ended
}

needs contains _stat(path) if some path in _candidates

# The file is hashed before and after, so that what is recorded is what the agent was shown.
updates contains evidence.put("call", "reads", path, facts.value(facts.file(path)).sha256) if some path in _shown

updates contains object.union(evidence.put("agent", "read", "sha256", sha256), {"doc": reads.note(path).doc}) if {
	some path, sha256 in _whole
}

updates contains evidence.put("agent", "unseen", concat("", ["read:", path]), true) if {
	input.result.unseen
	some path, _ in _whole
	not reads.done(path)
}

updates contains evidence.record("file-read", {"path": path, "sha256": substring(sha256, 0, 16)}) if {
	some path, sha256 in _whole
}

_candidates contains file.real if {
	some file in input.reads
	file.shown
	file.exists
	not file.isDir
	not input.tool.partial
}

_stat(path) := {"kind": "stat", "path": path}

# No host shows a larger file whole, and hashing a data file for a `head` would cost seconds.
_shown contains path if {
	some path in _candidates
	facts.value(_stat(path)).bytes <= 4194304
}

_ended := input.evidence.call.reads if {
	evidence.succeeded
	not input.result.truncated
	not input.tool.partial
}

_printed(path) := {"kind": "output", "file": path}

_whole[path] := sha256 if {
	some path, sha256 in _ended
	facts.value(facts.file(path)).sha256 == sha256
	_reached_model(path)
}

_reached_model(_) if input.tool.kind == "read"

_reached_model(path) if facts.value(_printed(path))
