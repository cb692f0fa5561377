package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.match

# A baseline is a checkout's files as they were at the user's last prompt, or before the first call since that may write there.

needs contains _brief(_baseline_tree(baseline)) if some baseline in _new_baselines

needs contains _kept_lines(baseline) if some baseline in _new_baselines

needs contains _since_baseline(baseline) if some baseline in _open_baselines

# The proofs are fetched alongside, so that comparing their files still fits into the rounds.
needs contains need if {
	some baseline in _open_baselines
	some position in input.policy.index.finishes[baseline.finish].rules
	some requirement in input.policy.rules[position].require
	some key in requirement.proofs
	some need in _finish_needs(baseline, key)
}

needs contains _checked_out_file(call) if {
	input.policy.index.finishes
	some call in input.shell.calls
}

# A rule that asks about other files too has them in its baseline, and they alone do not make it apply.
needs contains _change_need(hit) if {
	some hit in _matched
	hit.baseline
	not _rule(hit).each
}

needs contains facts.waivers if _open_baselines != set()

updates contains evidence.drop("session", _key("baselines"), "") if {
	input.source == "user"
	input.policy.index.finishes
}

# The route skips this gate for a call whose checkouts, and whose layer's digest, all have such a mark.
updates contains evidence.put("session", _key("baselines"), name, true) if {
	_takes_baselines
	some name in (_visited | {input.layer.digest})
	name != ""
	not _still_marked[name]
}

updates contains evidence.drop("session", _key("baselines"), name) if {
	_takes_baselines
	not _still_marked
	not input.source == "user"
	some name, true in input.evidence.session[_key("baselines")]
}

updates contains evidence.put("session", _key("baselines"), _baseline_key(baseline), object.union_n([baseline, {"tree": tree}, kept])) if {
	some baseline in _new_baselines

	# Files that cannot be hashed now count as changed later.
	tree := concat("", [object.get(value, "state", value.digest) | value := facts.value(_brief(_baseline_tree(baseline)))])
	kept := {"kept": name | name := facts.value(_kept_lines(baseline))}
}

# What someone else edits is not the work of a turn that only read, or only switched branch.
updates contains evidence.on_pass(evidence.put("session", _key("baselines"), "wrote", "yes")) if {
	_may_write
	not input.evidence.session[_key("baselines")].wrote
}

# A sub-agent answers only for its own work: one that has only looked around may finish.
updates contains evidence.on_pass(evidence.put("agent", "finish", "wrote", true)) if {
	input.agent
	not input.evidence.agent.finish.wrote
	_may_write
}

updates contains evidence.put("agent", "refusals", _count_key(position), {"turn": evidence.turn, "count": _refusals(position) + 1}) if {
	input.event == "answer"
	some position, _ in _unmet
}

_still_marked := input.evidence.session[_key("baselines")] if {
	input.evidence.session[_key("baselines")][input.layer.digest]
	not input.source == "user"
}

_takes_baselines if _may_write

_takes_baselines if {
	input.policy.index.finishes
	not input.tool
	input.event != "agent.start"
}

_takes_baselines if {
	input.policy.index.finishes
	not input.evidence.session[_key("baselines")]
}

_new_baselines contains baseline if {
	_takes_baselines
	some key, _ in input.policy.index.finishes
	some checkout in _visited
	checkout != ""
	baseline := {"finish": key, "checkout": checkout}
	not _has_baseline(baseline)
}

_has_baseline(baseline) if {
	input.evidence.session[_key("baselines")][_baseline_key(baseline)]
	not input.source == "user"
}

_visited contains input.root

_visited contains checkout if some checkout in input.checkouts

_visited contains access.checkout if some access in input.writes

_baseline_key(baseline) := concat(":", [baseline.finish, baseline.checkout])

_baseline_tree(baseline) := {"kind": "tree", "dir": baseline.checkout, "globs": input.policy.index.finishes[baseline.finish].globs}

_kept_lines(baseline) := object.union(_brief(_baseline_tree(baseline)), {"kind": "lines.kept", "lines": input.policy.index.finishes[baseline.finish].lines})

_may_write if {
	some finish in input.policy.index.finishes
	some access in input.writes
	some pattern in finish.bound
	match.may_change(access, pattern)
}

_may_write if {
	input.policy.index.finishes
	some call in input.shell.calls
	call.mayWrite
	not _in_a_check(call.seq)
	not _switches_branch(call)
}

_may_write if {
	input.policy.index.finishes
	input.event == "tool.before"
	input.tool.kind == "other"
	not lower(input.tool.name) in data.skillgate.gates.rules.readOnlyTools
}

_switches_branch(call) if [call.program, call.operands[0]] == ["git", "switch"]

_switches_branch(call) if facts.missing(_checked_out_file(call))

_switches_branch(call) if array.slice(array.concat([call.program], call.operands), 0, 3) == ["gh", "pr", "checkout"]

# `git checkout NAME` restores a file if there is one of that name.
_checked_out_file(call) := {"kind": "stat", "path": concat("/", [call.cwd, call.operands[1]])} if {
	[call.program, call.operands[0]] == ["git", "checkout"]
	count(call.operands) == 2
	not "--" in call.args
	not regex.match(`^\.|[*?]|/$`, call.operands[1])
}

_answerable if {
	not input.agent
	input.evidence.session[_key("baselines")].wrote
}

_answerable if input.evidence.agent.finish.wrote

_open_baselines contains baseline if {
	input.event == "answer"
	_answerable
	some baseline in input.evidence.session[_key("baselines")]
	input.policy.index.finishes[baseline.finish]
}

_since_baseline(baseline) := object.union(_baseline_tree(baseline), {"since": baseline.tree})

_finish_needs(baseline, key) := array.flatten([
	[_shelf(key, baseline.checkout)],
	[need | need := _work_tree_need(key, baseline.checkout)],
	[need | need := _since_without(baseline, key)],
])

_since_without(baseline, key) := object.union(_since_baseline(baseline), {"except": _proof(key).except})

# A turn that changed only what a check leaves out, such as documents, needs no pass of it.
_only_excepted(demand) if {
	facts.value(_since_without(demand.trigger.baseline, demand.require.proofs[0])).same
	not _lost_write(demand.require.proofs[0], demand.trigger.checkout)
}

_matched contains {"owner": {"rule": position}, "sure": true, "what": what, "seq": 0, "checkout": baseline.checkout, "baseline": baseline} if {
	some baseline in _open_baselines
	tree := _changed_since(baseline)
	what := sprintf("finishing after changes to %s", [_changed_files(tree)])
	some own in input.policy.index.finishes[baseline.finish].rules
	some position in ({own} | {i | some i, rule in input.policy.rules; rule.template == own})
}

_is_only_beside(hit) if {
	hit.baseline
	need := _change_need(hit)
	not _is_untold(need)
	not true in {_is_about(like, hit) | some like in _changed_files_of(hit)}
}

_changed_since(baseline) := tree if {
	tree := facts.value(_since_baseline(baseline))
	not _is_same(tree, baseline.tree)
} else := {"changed": []} if {
	facts.error(_since_baseline(baseline))
}

# An agent that cannot make the check pass must still be able to stop and say so.
_given_up(position, unmet) if {
	input.event == "answer"
	_refusals(position) >= min({3} | {1 | some lack in unmet; lack.failedAsItIs})
}

default _refusals(_) := 0

_refusals(position) := refused.count if {
	refused := input.evidence.agent.refusals[_count_key(position)]
	refused.turn == evidence.turn
}
