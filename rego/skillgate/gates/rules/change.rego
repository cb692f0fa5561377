package skillgate.gates.rules

import data.skillgate.lib.facts
import data.skillgate.lib.text

# The change of a hit, and the requirement `changed`. Of the files that pass the same tests, the fact names one.
needs contains _change_need(demand.trigger) if {
	some demand in _demands
	demand.require.changed
	_sees_change(demand.trigger)
}

_unmet[demand.rule] contains _lack(demand.trigger, reason, {"step": step}) if {
	some demand in _demands
	demand.require.changed
	need := _change_need(demand.trigger)
	not _is_untold(need)
	files := facts.value(need).files
	not _is_empty(demand.trigger, files)
	not _has_changed(demand, files)
	globs := text.some_of(demand.require.changed, count(demand.require.changed))
	reason := sprintf("%s must also change %s.", [_whole(demand.trigger), globs])
	step := sprintf("Update %s%s", [globs, _to_git(demand.trigger)])
}

_unmet[demand.rule] contains _untold_lack(demand.trigger, _change_need(demand.trigger)) if {
	some demand in _demands
	demand.require.changed
}

# A push that brings no commit has nothing to go with.
_is_empty(trigger, []) if _sends_change(trigger)

_has_changed(demand, files) if {
	some position, requirement in input.policy.rules[demand.rule].require
	requirement == demand.require
	some like in files
	like.passes[sprintf("require/%d", [position])]
}

_whole(hit) := "This turn" if {
	hit.baseline
} else := sprintf("This %s", [_git_command(hit)]) if {
	_sends_change(hit)
} else := "The uncommitted work"

default _to_git(_) := ""

_to_git(hit) := {"commit": " and stage that", "push": " and commit that"}[_git_command(hit)]

_sends_change(hit) if hit.baseline

_sends_change(hit) if _git_command(hit) in {"commit", "push"}

# A project's layer sees nothing of another repository.
_sees_change(hit) if hit.checkout != ""

_sees_change(hit) if hit.call.cwd == ""

_sees_change(_) if input.layer.name != "project"

_change_need(hit) := _change_by(hit, _rule(hit))

_change_by(hit, rule) := object.union_n([rule.change, _moment(hit), _since(hit), {"kind": "change"}])

_moment(hit) := object.union({"dir": hit.checkout}, {"call": seq | seq := hit.call.seq})

default _since(_) := {}

_since(hit) := object.union(object.filter(hit.baseline, ["kept"]), {
	"since": hit.baseline.tree,
	"globs": input.policy.index.finishes[hit.baseline.finish].globs,
})

_changed_files_of(hit) := [like | some like in facts.value(_change_need(hit)).files]

# A finish is about the files of its own globs, and a rule that `each` has made about those of its place.
_is_about(like, hit) if {
	every test in object.keys(_rule(hit).change.tests) & ({"within"} | {"finish" | hit.baseline}) {
		like.passes[test]
	}
}
