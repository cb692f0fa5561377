package skillgate.gates.rules

import data.skillgate.lib.facts
import data.skillgate.lib.match

# A rule's `if` and `unless` are judged for each subject of a hit on its own: one call, one file and one branch.
# A condition has one of four values, in an order in which "and" is the least of its parts.
_no := 0

_pending := 1

_unsure := 2

_yes := 3

_opposite := {_no: _yes, _pending: _pending, _unsure: _unsure, _yes: _no}

_any(values) := [value | some value in [_yes, _pending, _unsure, _no]; value in (values | {_no})][0]

# Facts are asked for only where the conditions that need none have left the question open.
needs contains need if {
	some subject, outcome in _outcomes
	outcome == _pending
	some group in _groups(_rule(subject.hit))
	_group_value(group, subject) == _pending
	some key in group.compiled.keys
	some need in _needs_for(key, group, subject)
}

_triggers contains hit if {
	some hit in _placed
	not _rule(hit).narrowing
}

_triggers contains object.union(hit, _account(subject, outcome)) if {
	some hit, judged in _judged
	not _pending in {value | some [value, _] in judged}
	outcome := max(judged)[0]
	outcome != _no
	subject := min({other | some [value, other] in judged; value == outcome})
}

_judged[subject.hit] contains [outcome, subject] if some subject, outcome in _outcomes

_outcomes[subject] := _outcome(_if_value(rule, subject), rule, subject) if {
	some hit in _placed
	rule := _rule(hit)
	rule.narrowing
	some subject in _subjects(hit, _keys_of(rule))
}

_outcome(if_value, rule, subject) := _no if {
	if_value == _no
} else := min([if_value, _opposite[_side_value(rule, "unless", subject)]])

_if_value(rule, subject) := _side_value(rule, "if", subject) if {
	rule["if"]
} else := _yes

_side_value(rule, side, subject) := _any({_group_value(group, subject) | some group in rule[side]})

_group_value(group, subject) := min({_value(key, group, subject) | some key in group.compiled.keys})

_value(key, group, subject) := _pending if {
	some need in _needs_for(key, group, subject)
	not facts.answered(need)
} else := _unsure if {
	some need in _needs_for(key, group, subject)
	_is_untold(need)
} else := _yes if {
	_holds(key, group, subject)
} else := _unsure if {
	_may_hold(key, group, subject)
} else := _no

_is_untold(need) if facts.error(need)

_is_untold(need) if facts.value(need).unforeseen

_is_untold(need) if facts.value(need).unknown

_rule(hit) := input.policy.rules[hit.owner.rule]

_groups(rule) := [group | some side in ["if", "unless"]; some group in rule[side]]

_keys_of(rule) := {key | some group in _groups(rule); some key in group.compiled.keys}

_call_keys := {"command", "matches", "in", "message", "loses"}

_file_keys := {"path", "op", "recursive", "earlier", "adds", "removes"}

_subjects(hit, keys) := {{"hit": hit, "call": call, "branch": branch, "file": file} |
	some call in _calls_of(hit, keys)
	some branch in _branches_of(hit, keys)
	some file in _files_of(hit, call, branch, keys)
}

# A rule about the shell tool itself is about each call of its line.
_calls_of(hit, keys) := [hit.call] if {
	hit.call
} else := match.calls if {
	keys & _call_keys != set()
	match.calls != []
} else := [{}]

_branches_of(hit, keys) := branches if {
	"branch" in keys
	branches := facts.value(_branch_need(hit)).branches
} else := [{}]

_files_of(hit, _, _, _) := [{"access": hit.access}] if hit.access

_files_of(hit, call, branch, keys) := _or_none(files) if {
	not hit.access
	files := [file | keys & _file_keys != set(); some file in _own_files(hit, call, branch)]
}

_or_none([]) := [{}]

_or_none(files) := files if files != []

_own_files(hit, call, branch) := [{"like": like} | some like in _changed_files_of(hit); _is_on(like, branch); _is_about(like, hit)] if {
	_sends_change(hit)
} else := [{"access": access} | some access in _accesses; _is_by(access, call)]

_is_on(_, branch) if not branch.name

_is_on(like, branch) if like.branch == branch.name

_accesses contains access if {
	some files in array.concat([_own_accesses], [followed | followed := input.followed])
	some list in ["reads", "writes"]
	some access in files[list]
}

_is_by(_, call) if call == {}

_is_by(access, call) if _call_at(access.seq) == call
