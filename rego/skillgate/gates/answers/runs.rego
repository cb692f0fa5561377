package skillgate.gates.answers

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.match

# How the session's last run of tests, of a build and of a lint ended: "passed", "failed" or "unknown".

updates contains evidence.put("call", "runs", "started", _starting) if _starting != set()

updates contains evidence.put("session", "runs", kind, run) if some kind, run in _ended

# A sub-agent may speak of its own run although another has written since.
updates contains evidence.put("agent", "runs", kind, run) if {
	input.agent
	some kind, run in _ended
	not run.outdated
}

_tool_calls contains call if {
	_mode
	some call in match.calls
	_kinds(call)
}

# A run without kinds is a policy's own check, which may do anything.
_kinds(call) := object.get(call.run, "kinds", ["test", "build", "lint"]) if {
	call.run
} else := ["test"] if {
	_reads_output
	_is_named_test(call)
}

# A guess at a runner that the table lacks. It is made only where every call reaches this gate anyway.
_is_named_test(call) if {
	named := data.skillgate.gates.answers.namedTest
	call.mayWrite
	every word in array.concat([call.program], call.args) {
		not word in named.unless
	}
	some word in array.concat([call.program], object.get(call, "operands", []))
	regex.match(named.pattern, word)
}

_starting contains run if {
	some call in _tool_calls
	not _only_informs(call)
	not _is_on_stashed_code(call)
	later := [access | some access in _edits; access.seq > call.seq]
	described := _described(call)
	run := {
		"seq": call.seq,
		"name": replace(described.tool, "script ", concat("", [call.program, " "])),
		"kinds": _kinds(call),
		"words": evidence.words_key(described.argv),
		"implied": object.get(described, "hidden", "") == "",
		"decisive": object.get(call, "decisive", false),
		"followed": _guarded_by(call) != [],
		"outdated": later != [],
		"edits": _edit_count + count({1 | _edits != set(); later == []}),
	}
}

_described(call) := call.run

_described(call) := {"tool": call.program, "argv": array.concat([call.program], call.args), "hidden": object.get(call, "obstacle", "")} if {
	not call.run
}

_guarded_by(call) := array.concat(object.get(call, ["run", "guards"], []), [other.seq |
	some other in input.shell.calls
	call.seq in other.after
])

_only_informs(call) if call.idle

_only_informs(call) if {
	some argument in call.args
	argument in data.skillgate.gates.answers.informing
}

# As in `git stash; pytest; git stash pop`, which shows how things were before.
_is_on_stashed_code(call) if {
	some other in input.shell.calls
	other.seq > call.seq
	other.program == "git"
	array.slice(other.operands, 0, 2) in {["stash", "pop"], ["stash", "apply"]}
}

_started := input.evidence.call.runs.started

# Of a line's runs of one kind, the last one with a known status counts, unless code was written after it.
_ended[kind] := max(ranked)[3] if {
	_started
	some kind in ["test", "build", "lint"]
	ranked := [[run.edits, status != "unknown", run.seq, object.union(object.filter(run, ["name", "edits", "outdated"]), {"status": status})] |
		some run in _started
		status := _status(run)
		_tells_of(run, kind, status)
	]
}

_tells_of(run, kind, _) if kind in run.kinds

# These compile the code before they test or lint it.
_tells_of(run, "build", status) if {
	status != "failed"
	not "format" in run.kinds
	split(run.name, " ")[0] in data.skillgate.gates.answers.compilers
}

# Undefined for the last run of a chain that failed: it failed, or was never reached.
_status(run) := "passed" if {
	_witnessed(run) == true
} else := "failed" if {
	_witnessed(run) == false
} else := "passed" if {
	evidence.succeeded
	run.implied
} else := "failed" if {
	evidence.failed
	run.decisive
} else := "failed" if {
	facts.value(_result).showsFailure
	{other.words | some other in _started; "test" in other.kinds} == {run.words}
} else := "unknown" if {
	not _ends_failed_chain(run)
}

_witnessed(run) := notes[count(notes) - 1].ok if {
	notes := [note | some note in input.result.runs; evidence.words_key(note.argv) == run.words]
}

_ends_failed_chain(run) if {
	evidence.failed
	run.implied
	not run.followed
}

# The last run of a kind, if no code has been written since.
_current(kind) := input.evidence.agent.runs[kind] if {
	input.agent
} else := run if {
	run := input.evidence.session.runs[kind]
	_edited_since(run) == set()
}

_backing_kinds(claim) := data.skillgate.gates.answers.subjects[claim.subject].kinds

# A run whose status is unknown, as behind a pipe, gets the benefit of the doubt: the agent saw its output.
_is_backed(claim) if {
	claim.subject != "any"
	some kind in _backing_kinds(claim)
	_current(kind).status != "failed"
}

_is_backed(claim) if {
	claim.subject == "any"
	statuses := {_current(kind).status | some kind in _backing_kinds(claim)}
	statuses != set()
	not "failed" in statuses
}

# "38 pass and 2 fail" is true of a run that failed.
_is_backed(claim) if {
	"partly" in claim.signs
	some kind in _backing_kinds(claim)
	_current(kind)
}

_why_unbacked(claim) := sprintf("the last run of `%s` failed", [min(names)]) if {
	names := {_current(kind).name | some kind in _backing_kinds(claim)}
} else := sprintf("%s has changed since `%s` last ran", min(changes)) if {
	changes := {[file, run.name] |
		some kind in _backing_kinds(claim)
		run := input.evidence.session.runs[kind]
		some file in _edited_since(run)
	}
} else := sprintf("skillgate has seen no %s pass in this session", [data.skillgate.gates.answers.subjects[claim.subject].name])
