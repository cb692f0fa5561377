package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.match

# An agent runtime's tools may run elsewhere, as in a container. A write that they report then leaves no trace on the engine's disk,
# so no comparison of files can see it. Such a lost write ends every pass that is bound to the file, until the check passes again.
# A host's hooks run where its tools do, so its writes are not watched.

needs contains _planned if _watched_writes != {}

needs contains _stamps if count(_reported_writes) > 0

updates contains evidence.put("call", _key("writes"), format_int(position, 10), note) if {
	some position, owners in _watched_writes
	access := input.writes[position]
	plan := facts.value(_planned)[format_int(position, 10)]
	_is_telling(access, plan)
	note := object.union(object.filter(access, ["seq", "real", "realRel", "checkout"]), {
		"stamp": plan.stamp,
		"decisive": _is_decisive(access),
		"proofs": sort({owner.proof | some owner in owners}),
		"finishes": sort({owner.finish | some owner in owners}),
		"places": sort({place | place := input.policy.rules[_].place; startswith($"{access.realRel}/", $"{place}/")}),
	})
}

updates contains _in(_shelf(key, checkout), evidence.put("shared", "lost", "write", {"time": input.time, "files": _few(files)})) if {
	some [key, checkout], files in _lost_by_proof
}

# The baselines end with the turn, and so does this note.
updates contains evidence.put("session", _key("baselines"), _lost_key(baseline), _few(files)) if {
	some baseline, files in _lost_by_finish
}

# No change on the disk will show a rule with `each` that these places were touched.
updates contains evidence.put("session", _key("lostPlaces"), place, {"turn": evidence.turn, "checkout": note.checkout}) if {
	some note in _lost_writes
	some place in note.places
}

updates contains update if {
	_lost_writes != set()
	some update in [evidence.add("session", _key("lost"), "calls", 1), evidence.put("session", _key("lost"), "latest", true)]
}

updates contains evidence.drop("session", _key("lost"), "latest") if {
	_runs_elsewhere
	count(_reported_writes) > 0
	_lost_writes == set()
}

# A check proves nothing about a write that was lost while it ran.
updates contains evidence.put("call", _key("lost"), "calls", _lost_calls(input.evidence.session)) if {
	_starting != set()
	_lost_calls(input.evidence.session) > 0
}

updates contains _in(_shelf(run.key, run.checkout), evidence.drop("shared", "lost", "")) if {
	some run in _proving_again
	not input.host
}

_lost_calls(document) := object.get(document, [_key("lost"), "calls"], 0)

_proving_again contains run if {
	_lost_calls(input.evidence.call) == _lost_calls(input.evidence.session)
	some run in _counting
	_verdict(run) == true
	_proof(run.key).unchanged
}

# Once a write has been lost, the files here say nothing of what a further one changes, until one shows again.
_runs_elsewhere if input.evidence.session[_key("lost")].latest

# What each write of this call matters to, by its position.
_watched_writes[position] contains {"proof": key} if {
	some position, access in _content_writes
	some key, proof in input.policy.index.proofs
	some pattern in proof.bound
	match.may_change(access, pattern)
	not _is_excepted(proof, access)
}

_watched_writes[position] contains {"finish": key} if {
	some position, access in _content_writes
	some key, finish in input.policy.index.finishes
	some pattern in finish.bound
	match.may_change(access, pattern)
}

_content_writes[position] := access if {
	not input.host
	some position, access in input.writes
	access.checkout
	not access.op in {"mkdir", "attribute"}
}

_planned := {"kind": "write.planned", "writes": sort(object.keys(_watched_writes))}

# A missing trace tells something only of a write that must leave one. A formatter, for one, may find nothing to do.
_is_telling(_, _) if _runs_elsewhere

_is_telling(access, plan) if {
	not plan.same
	not plan.optional
	not _may_be_skipped(access)
	not access.dynamic
	not access.filter
	_always_writes(access, plan)
}

# As in `grep -q old f && sed -i … f; ls`, the line succeeds without the write.
_may_be_skipped(access) if {
	call := _call_by_seq[min({other.seq | some other in input.shell.calls; other.seq >= access.seq})]
	call.obstacle
	some seq in call.after
	not _call_by_seq[seq].program in data.skillgate.gates.rules.preparers
}

_always_writes(_, _) if input.tool.kind == "write"

_always_writes(access, plan) if {
	input.shell
	_makers(access) == set()
	_puts_something(access, plan)
}

# The table gives each program the flags with which it may write nothing. What a script file does is less certain than code in the line.
_always_writes(access, plan) if {
	some call in _makers(access)
	not call.runs
	some name in _writer_names(call)
	idle_flags := data.skillgate.gates.rules.sureWriters[name]
	every flag in object.get(call, "flags", []) {
		not flag in idle_flags
	}
	not _may_change_nothing(call, access, plan)
}

_writer_names(call) := {
	lower(object.get(call, "family", call.program)),
	concat(" ", array.concat([call.program], array.slice(object.get(call, "operands", []), 0, 1))),
}

# The call that names the file. A redirect has none.
_makers(access) := {call | some call in input.shell.calls; call.seq == access.seq}

# Appending nothing leaves no trace.
_puts_something(access, _) if not access.keeps

_puts_something(_, plan) if plan.spelled

_may_change_nothing(call, access, plan) if {
	call.program == "tee"
	not _puts_something(access, plan)
}

_may_change_nothing(call, access, _) if {
	call.program == "touch"
	access.exists
}

_may_change_nothing(_, access, _) if {
	access.op == "write"
	access.isDir
}

default _is_decisive(_) := false

_is_decisive(_) if input.tool.kind == "write"

_is_decisive(access) if {
	some call in _makers(access)
	call.decisive
}

_reported_writes contains note if {
	evidence.ended
	some note in input.evidence.call[_key("writes")]
	_was_made(note)
}

_was_made(_) if not evidence.failed

# As in `sed -i … && go vet`, a line may fail after its write.
_was_made(note) if {
	_runs_elsewhere
	not note.decisive
}

_stamps := {"kind": "stamps", "paths": sort({note.real | some note in _reported_writes})}

_lost_writes contains note if {
	some note in _reported_writes
	facts.value(_stamps)[note.real] == note.stamp
}

_lost_by_proof[[key, note.checkout]] contains note.realRel if {
	some note in _lost_writes
	some key in note.proofs
	not _was_tested_after(note, key)
}

_was_tested_after(note, key) if {
	some run in _proving_again
	[run.key, run.checkout] == [key, note.checkout]
	run.seq > note.seq
}

_lost_by_finish[{"finish": key, "checkout": note.checkout}] contains note.realRel if {
	some note in _lost_writes
	some key in note.finishes
}

_lost_key(baseline) := concat(":", ["lost", _baseline_key(baseline)])

_few(files) := {"names": array.slice(sort(files), 0, 5), "count": count(files)}

_triggers contains {"owner": {"rule": position}, "sure": true, "what": what, "seq": 0, "checkout": baseline.checkout, "baseline": baseline} if {
	some baseline in _open_baselines
	facts.answered(_since_baseline(baseline))
	not _changed_since(baseline)
	files := input.evidence.session[_key("baselines")][_lost_key(baseline)]
	what := sprintf("finishing after changes to %s", [_named(files)])
	some own in input.policy.index.finishes[baseline.finish].rules
	some position, rule in input.policy.rules
	object.get(rule, "template", position) == own
	_answers_for_loss(rule, baseline.checkout)
}

_answers_for_loss(rule, _) if not rule.each

_answers_for_loss(rule, checkout) if _lost_place(rule) == {"turn": evidence.turn, "checkout": checkout}

_lost_place(rule) := input.evidence.session[_key("lostPlaces")][rule.place]

_placed contains hit if {
	some hit in _matched
	hit.baseline
	_rule(hit).place
	_answers_for_loss(_rule(hit), hit.checkout)
}

# A call that names its places is about those alone.
_placed contains hit if {
	some hit in _matched
	_lost_place(_rule(hit)).checkout == hit.checkout
	not hit.baseline
	not hit.access
	not _names_a_place(hit)
}

_names_a_place(hit) if {
	not _sends_change(hit)
	some rule in _named_by(hit, _rule(hit).template)
	not facts.missing(_place_need(hit, rule))
}

_lost_write(key, checkout) := facts.value(_shelf(key, checkout)).lost.write

# Why no pass holds after a lost write. A check that guards the trigger runs where the write went.
_lost_gap(demand, key) := _gap_after(lost, demand, key) if {
	not _is_guarded(demand, key)
	lost := _lost_write(key, demand.trigger.checkout)
}

_gap_after(lost, demand, key) := _never(demand, key) if {
	not _last_run(key, demand.trigger.checkout)
} else := _failed(demand, key, run.time >= lost.time) if {
	run := _last_run(key, demand.trigger.checkout)
	not run.passed
} else := {"kind": "differs", "reason": reason, "step": _run_step(demand)} if {
	reason := sprintf("%s changed after `%s` passed, by a write that does not show on skillgate's disk.", [_named(lost.files), _source(key)])
}
