package skillgate.gates.actions

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding

findings contains finding.deny("action.stale", reason, fix) if {
	_gaps != []
	not _queued_behind_gaps
	reason := concat(" ", array.concat([_gap_reason(gap) | some gap in _gaps], _more_gaps))
	fix := concat(" ", {_gap_fix(gap) | some gap in _gaps})
}

findings contains finding.deny("action.stale", reason, _cure_fix(_lineage)) if {
	_broken_pins == set()
	reason := sprintf("It is not known whether its inputs are current: %s.", [facts.error(_lineage)])
}

needs contains _lineage

needs contains need if {
	some gap in array.concat(facts.value(_lineage).gaps, _makers)
	some need in _job_needs(gap.key)
}

_lineage := {"kind": "lineage", "layer": input.layer.name, "action": _action.key} if {
	some file in _action.files
	file.from
}

default _gaps := []

# A sound input is about to be overwritten if its step has been started again.
_gaps := array.concat(facts.value(_lineage).gaps, [maker | some maker in _makers; _pending(maker.key)])

default _makers := []

_makers := facts.value(_lineage).makers

_more_gaps := [sprintf("There are %d more, which `skillgate actions` lists.", [more]) |
	more := facts.value(_lineage).total - count(_gaps)
	more > 0
]

# A job may be queued behind the one that makes its input. Its own `skillgate run` judges it when it starts.
_queued_behind_gaps if {
	some entry in _handed
	entry.call.detached
	every gap in _gaps {
		_pending(gap.key)
	}
}

_gap_reason(gap) := sprintf("Its input comes from `%s`, which has not ended.", [gap.command]) if {
	_pending(gap.key)
} else := sprintf("Its input comes from `%s`, which has no complete receipt (the record of a successful run).", [gap.command]) if {
	gap.kind == "never"
} else := sprintf("%s is among its inputs, and the step %s does not write it.", [gap.path, gap.step]) if {
	gap.kind == "stray"
} else := sprintf("%s is not what `%s` wrote: it %s.", [gap.path, gap.command, _gap_change(gap)]) if {
	gap.kind == "output"
} else := sprintf("Its input is stale: %s %s since `%s` read it.", [gap.path, _gap_change(gap), gap.command]) if {
	gap.path
} else := sprintf("Its input is stale: `%s` had other inputs when it ran.", [gap.command])

_gap_change(gap) := "has gone" if {
	gap.missing
} else := sprintf("has become unreadable (%s)", [gap.error]) if {
	gap.error
} else := "has changed"

_gap_fix(gap) := _wait_fix(gap.command) if {
	_pending(gap.key)
} else := sprintf("Move %s away, or ask the user to register the action that writes it.", [gap.path]) if {
	gap.kind == "stray"
} else := sprintf("Restore %s, or ask the user to accept the change with `skillgate pin --all` and then run `%s`.", [gap.path, gap.command]) if {
	gap.kind == "unpinned"
} else := sprintf("Run `%s` first.", [gap.command])

# What earlier steps have made, by the key of its path. A check and a run are bound to it.
_made_hashes[evidence.key([file.path])] := _hash_of(file) if {
	some file in _inputs
	file.from
}

default _hash_of(_) := ""

_hash_of(file) := _state(file).sha256

_same_as_made(hashes) if object.subset(_made_hashes, hashes)
