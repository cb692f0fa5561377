package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# After a check, this records its pass or its failure.

needs contains need if {
	some run in _counting
	proof := _proof(run.key)
	some need in ({tree | tree := _tree(proof, run.checkout)} | {output | output := _output(proof)})
}

# Only when the files differ is it worth asking which.
needs contains _changes_need(run) if {
	some run in _counting
	_tree_now(run).digest != run.tree[0]
}

needs contains _passes_need(run.key, _tree_now(run).repository) if some run in _counting

updates contains update if {
	some name, run in _counting
	record := object.union({"time": input.time, "passed": _verdict(run)}, _files_now(run))
	some update in [_keep(name, run, record), evidence.drop("session", "missed", name)]
}

updates contains update if {
	some run in _counting
	_verdict(run)
	some update in _keeping(run.key, _tree_now(run))
}

# A failure ends only the pass on the same content, as it was at either end of the run.
updates contains update if {
	some run in _counting
	_verdict(run) == false
	tree := _tree_now(run)
	some digest in array.concat(run.tree, [tree.digest])
	some update in _dropping(run.key, tree.repository, _pass_name(digest))
}

_finished[name] := run if {
	evidence.ended
	some name, run in input.evidence.call[_key("checks")]
	_proof(run.key)
}

_counting[name] := run if {
	some name, run in _finished
	run.obstacle == ""
}

_output(proof) := {"kind": "output", "includes": proof.outputIncludes}

_tree_now(run) := facts.value(_tree(_proof(run.key), run.checkout))

_files_now(run) := object.union({"tree": tree.digest}, object.filter(tree, ["state", "repository"])) if {
	tree := _tree_now(run)
} else := {}

_changes_need(run) := object.union(_tree(_proof(run.key), run.checkout), {"since": run.state[0], "dated": true})

_tree_after(run) := facts.value(_changes_need(run))

# The witness's notes of a run. They cannot tell apart calls with the same words, so they speak only if there is one for each.
_notes(run) := notes if {
	seen := [note | some note in input.result.runs; _is_note_of(note, run)]
	count(seen) >= run.twins
	notes := array.slice(seen, _first_note(run, seen), count(seen))
}

_first_note(run, seen) := count(seen) - 1 if {
	run.isLast
} else := 0

_is_note_of(note, run) if {
	note.cwd == run.cwd
	evidence.words_key(note.argv) == run.words
}

# The check's own exit status: true for success. It is null where nothing shows it.
default _status(_) := null

_status(run) := ok if {
	[ok] := [status | some status in {object.get(note, "ok", null) | some note in _notes(run)}]
	is_boolean(ok)
} else := null if {
	input.result.rewritten
} else if {
	evidence.succeeded
	object.get(run, "hidden", "") == ""
} else := false if {
	evidence.failed
	run.decisive
}

# True for a pass and false for a failure; undefined for a run that shows neither.
_verdict(run) := false if {
	run.obstacle == ""
	_status(run) == false
	not run.wider
} else if {
	run.obstacle == ""
	_status(run) == true
	not _shortfall(run)
} else := false if {
	run.obstacle == ""
	evidence.succeeded
	object.get(run, "hidden", "") == ""
	not input.result.truncated
	facts.value(_output(_proof(run.key))) == false
}

_is_on_these_files(run) if not _proof(run.key).unchanged

_is_on_these_files(run) if _tree_now(run).digest == run.tree[0]

_is_on_these_files(run) if {
	_proof(run.key).rewrites
	_tree_now(run)
}

# An earlier part of the line changed them, such as a formatter, and nothing has since the check began.
_is_on_these_files(run) if _tree_after(run).changedAt <= min({object.get(note, "started", 0) | some note in _notes(run)})

_keep(name, run, record) := _in(_shelf(run.key, run.checkout), evidence.put("shared", "proof", "run", record)) if {
	_outlives_session(run)
} else := evidence.put("session", "passed", name, record)

_outlives_session(run) if _proof(run.key).unchanged

_outlives_session(_) if input.host == "run"
