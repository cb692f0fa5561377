package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.text

# In git, a proof holds when each content of the trigger has a pass. A content is a commit that a push sends, the tree that
# a commit would record, or else the work tree. The facts come in three rounds: the contents, their passes, and how they differ.

needs contains _content_need(demand, key) if {
	some demand in _unguarded
	some key in demand.require.proofs
}

needs contains _pass_need(case.key, case.repository, _pass_name(digest)) if {
	some case in _cases
	some digest in _digests(case.target)
}

needs contains need if {
	some case in _cases
	not _was_last_passed(case)
	some need in [_passes_need(case.key, case.repository), facts.waivers]
}

needs contains _nearest_need(case) if {
	some case in _cases
	facts.answered(_passes_need(case.key, case.repository))
	not _pass_of(case)
	_candidates(case) != []
}

needs contains _nearest_need(case) if {
	some case in _cases
	facts.answered(_passes_need(case.key, case.repository))
	not _pass_of(case)
	case.target.tested
}

# What was uncommitted at the session's first event may be the user's own unfinished work.
needs contains _start_need(key, checkout) if some [key, checkout] in _starts

updates contains evidence.put("session", _key("start"), "noted", true) if _is_first_event

updates contains evidence.put("session", _key("start"), _session_key(key, checkout), _start(key, checkout)) if {
	some [key, checkout] in _starts
}

_is_first_event if {
	input.policy.index.commands.git
	input.policy.index.proofs
	not input.evidence.session[_key("start")]
	not input.host == "run"
}

_starts contains [key, checkout] if {
	_is_first_event
	some key, _ in input.policy.index.proofs
	some checkout in _visited
	checkout != ""
}

_start_need(key, checkout) := _brief(_work_tree_need(key, checkout))

_start(key, checkout) := state if {
	state := input.evidence.session[_key("start")][_session_key(key, checkout)]
} else := facts.value(_start_need(key, checkout)).targets[0].state

_work_tree_need(key, checkout) := object.union(_bound_files(_proof(key), checkout), {"kind": "content"})

_content_need(demand, key) := object.union_n([
	object.union({"globs": []}, _bound_or_none(_proof(key), demand.trigger.checkout)),
	{"kind": "content", "call": demand.trigger.seq, "checks": sort({call.seq | some call in _not_writing})},
	{"guard": seq | seq := _guard(demand, key)},
]) if {
	_asks_what_is_sent(demand, key)
} else := _work_tree_need(key, demand.trigger.checkout)

_bound_or_none(proof, checkout) := _bound_files(proof, checkout) if {
	proof.unchanged
} else := {"dir": checkout, "anyRef": true}

_asks_what_is_sent(demand, key) if {
	_git_command(demand.trigger) in {"push", "commit"}
	_proof(key).unchanged
	not demand.require.content == "worktree"
}

# Deleting a ref sends nothing, so it needs no pass of any kind.
_asks_what_is_sent(demand, key) if {
	_git_command(demand.trigger) == "push"
	not _proof(key).unchanged
	regex.match(`(^| )(--delete|-\w*d\w*|\+?:\S+)( |$)`, concat(" ", demand.trigger.call.args))
}

_git_command(trigger) := trigger.call.operands[0] if {
	trigger.isCall
	lower(trigger.call.program) == "git"
}

_content(demand, key) := facts.value(_content_need(demand, key))

# True when git has said what the call sends, earlier parts of the line included.
_is_sent(demand, key) if {
	_content(demand, key).repository
	not _content(demand, key).ofWorkTree
}

# One content, and the proof that it is held to.
_cases contains {"demand": demand, "key": key, "repository": content.repository, "position": position, "target": target} if {
	some demand in _unguarded
	some key in demand.require.proofs
	content := _content(demand, key)
	some position, target in content.targets
	not _will_be_tested(target)
}

# For a commit, a pass on the work tree will do as well, so that tested work can be split into commits.
_digests(target) := {target[name] | some name in ["digest", "workTree"]}

_will_be_tested(target) if target.tested in _digests(target)

_was_last_passed(case) if {
	run := _last_run(case.key, case.demand.trigger.checkout)
	run.passed
	run.tree in _digests(case.target)
	not facts.missing(_pass_need(case.key, case.repository, _pass_name(run.tree)))
}

_pass_of(case) := max({[run.time, run] |
	some digest in _digests(case.target)
	run := facts.value(_pass_need(case.key, case.repository, _pass_name(digest))).proof.run
} | {[run.time, run] |
	run := _pass_without_git(case)
	run.digest in _digests(case.target)
})[1]

# A pass from before there was a repository, or from a release that did not ask git, is one on the work tree while that is as it was.
_pass_without_git(case) := {"time": run.time, "digest": tree.digest, "state": tree.state} if {
	run := _last_run(case.key, case.demand.trigger.checkout)
	run.passed
	not run.repository
	tree := facts.value(_tree_since(case.key, case.demand.trigger.checkout))
	tree.same
}

_candidates(case) := array.concat([run.state | run := _pass_without_git(case)], [passes.states[name] | some name in names]) if {
	passes := _passes(case.key, case.repository)
	names := _latest_first(passes.times)
}

_nearest_need(case) := object.union_n([
	_content_need(case.demand, case.key),
	{"kind": "content.nearest", "target": case.position, "passes": _candidates(case)},
	{"start": state | state := _start(case.key, case.demand.trigger.checkout)},
])

_content_gap(demand, key) := _comes_first(demand, key, [part]) if {
	part := _content(demand, key).unforeseen
} else := _first_of(gaps, _least_met) if {
	gaps := [_case_gap(case) | some case in _cases; [case.demand, case.key] == [demand, key]]
	some gap in gaps
	gap != null
} else := gap if {
	_content(demand, key).ofWorkTree
	gap := _writer_gap(demand, key)
} else := null

# Of several contents, one that only warns must not hide one that stops the call.
_least_met := array.reverse(_most_telling)

default _case_gap(_) := {"kind": "unknown", "reason": "The check's files could not be compared.", "advice": "Tell the user."}

_case_gap(case) := gap if {
	gap := _expired(case.demand, case.key, _pass_of(case))
} else := null if {
	_pass_of(case)
} else := _failed(case.demand, case.key, true) if {
	run := _last_run(case.key, case.demand.trigger.checkout)
	run.passed == false
	run.tree in _digests(case.target)
} else := _unfinished(case, differences.unfinished) if {
	differences := facts.value(_nearest_need(case)).differences
	count(differences) == 1
	differences.unfinished
	not _nearest_has_expired(case)
} else := _comes_first(case.demand, case.key, case.target.pending) if {
	case.target.pending
} else := gap if {
	gap := _late_gap(case.key, _ready_need(case.key, case.demand.trigger.checkout))
} else := _other_ref(case) if {
	case.target.ref
} else := gap if {
	gap := _differs(case.demand, case.key, facts.value(_nearest_need(case)).differences)
} else := _failed(case.demand, case.key, false) if {
	_last_run(case.key, case.demand.trigger.checkout).passed == false
} else := {"kind": "differs", "reason": reason, "step": _run_step(case.demand)} if {
	reason := _change(case.key, case.demand.trigger.checkout)
} else := _never(case.demand, case.key)

_nearest_has_expired(case) if {
	state := _candidates(case)[facts.value(_nearest_need(case)).pass]
	passes := _passes(case.key, case.repository)
	some name, kept in passes.states
	kept == state
	_expired(case.demand, case.key, {"time": passes.times[name]})
}

_unfinished(case, files) := {
	"kind": "unfinished",
	"onlyWarns": true,
	"reason": sprintf("`%s` passed with the user's own unfinished work in %s, which is not in the commit.", [_source(case.key), _named(files)]),
	"advice": "Leave those files as they are, and tell the user if your change depends on them.",
}

_other_ref(case) := {
	"kind": "differs",
	"reason": sprintf("This sends `%s`, another ref than the one checked out, and `%s` has not passed on it%s.", [
		case.target.ref, _source(case.key), concat("", [sprintf(": it differs in %s", [_named(files)]) | files := _all_of(case)]),
	]),
	"step": sprintf("Check `%s` out and run %s", [case.target.ref, _checks_in_words(case.demand)]),
}

_all_of(case) := {"names": sort(array.flatten([files.names | some files in differences])), "count": total} if {
	differences := facts.value(_nearest_need(case)).differences
	total := sum([files.count | some files in differences])
}

# Files that changed since the pass need a new one. Otherwise the work tree is what passed, and the commit lacks some of it.
_differs(demand, key, differences) := {"kind": "differs", "reason": reason, "step": _run_step(demand)} if {
	reason := sprintf("%s changed after `%s` passed.", [_named(differences.changed), _source(key)])
} else := {"kind": "differs", "reason": reason, "step": step} if {
	lacks := [sprintf(form, [_named(differences[how])]) | some [how, form] in _lacks]
	lacks != []
	reason := sprintf("`%s` tests the work tree, and this commit differs from it: %s.", [_source(key), concat("; ", lacks)])
	step := sprintf("Add and commit that work, or set it aside with `git stash -u` and run %s", [_checks_in_words(demand)])
}

_lacks := [
	["notAdded", "%s is not added to git"],
	["notCommitted", "the work tree's version of %s is not committed"],
	["deleted", "%s is deleted in the work tree, but not in the commit"],
]

_named(files) := text.some_of(files.names, files.count)

# A repository inside the project is judged by the project's work tree, so it must send just what it has there.
_apart_gap(demand, key) := _differs(demand, key, _content(demand, key).apart)
