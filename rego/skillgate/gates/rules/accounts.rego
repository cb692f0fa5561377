package skillgate.gates.rules

import data.skillgate.lib.facts
import data.skillgate.lib.text

# What a trigger says of the conditions that made it one: `because` has sentences, `mend` is a step, and `doubt` says what is not known.
_account(subject, outcome) := object.union({"because": _because(subject)}, _mend(subject)) if {
	outcome == _yes
} else := _trouble(subject.hit, min(troubled)) if {
	troubled := {need | some need in _open_needs(subject); _trouble(subject.hit, need).sure}
	troubled != set()
} else := {"sure": false, "doubt": reason, "advice": "Write that out in the call, without variables, or let the user decide."} if {
	open := {object.get(_unknowns, key, "which files it changes") | some [key, _] in _open(subject)}
	reason := sprintf("skillgate cannot tell in advance %s.", [concat(" and ", open)])
}

_unknowns := {
	"command": "which command this is",
	"in": "in which folder it runs",
	"branch": "which branch it acts on",
	"dirty": "whether there is uncommitted work",
	"loses": "whether it loses work",
	"message": "its message",
}

_open(subject) := {[key, group] |
	some group in _groups(_rule(subject.hit))
	_group_value(group, subject) == _unsure
	some key in group.compiled.keys
	_value(key, group, subject) == _unsure
}

_open_needs(subject) := {need | some [key, group] in _open(subject); some need in _needs_for(key, group, subject)}

# A fact that failed stops the calls that depend on it, and a line that cannot be foreseen can be sent in parts.
_trouble(hit, need) := {"sure": hit.sure, "doubt": reason, "instead": _past_error(need)} if {
	reason := sprintf("skillgate could not tell whether the rule applies: %s.", [facts.error(need)])
} else := {"sure": hit.sure, "doubt": reason, "instead": advice} if {
	reason := sprintf("In this command, %s comes first, and what it does cannot be foreseen.", [facts.value(need).unforeseen])
	advice := sprintf("Run that part on its own, then send %s as a call of its own.", [hit.what])
} else := {"sure": false, "doubt": "skillgate cannot tell in advance which files it changes.", "advice": "Name them in the call, or let the user decide."} if {
	facts.value(need).unknown
}

_untold_lack(hit, need) := object.union(trouble, {"reason": trouble.doubt}) if trouble := _trouble(hit, need)

_held(subject) := array.slice([group | some group in _rule(subject.hit)["if"]; _group_value(group, subject) == _yes], 0, 1)

_because(subject) := {sentence |
	some group in _held(subject)
	some key in group.compiled.keys
	sentence := _sentence(key, group, subject)
}

# The reply quotes the line or the argument whose place stands in parentheses. The ledger keeps only the place.
_sentence("adds", group, subject) := sprintf("This adds a line that the rule is about (%s).", [_cited("adds", group, subject).added])

_sentence("removes", group, subject) := sprintf("This removes a line that the rule is about (%s).", [_cited("removes", group, subject).removed])

_sentence("input", group, _) := concat(" ", [sprintf("The rule is about this argument (%s).", [at]) |
	some name, pattern in group.input
	at := facts.value(_argument_need(name, pattern)).at
])

_sentence(key, group, subject) := _has_files(subject.hit, [subject.file.like]) if {
	key in {"path", "op"}
	not group.adds
	not group.removes
}

_sentence("changed", group, subject) := _has_files(subject.hit, [like |
	some like in _changed_files_of(subject.hit)
	like.passes[_changed_test(group)]
])

_sentence("branch", _, subject) := sprintf("The branch is %s.", [subject.branch.name])

_sentence(key, _, subject) := sprintf(form, [_named(work)]) if {
	form := {"dirty": "Not committed: %s.", "loses": "This would be lost: %s."}[key]
	work := facts.value(_work_need(key, subject))
	work.count > 0
}

_cited(key, group, subject) := lines if {
	lines := subject.file.like.passes[group.compiled.name]
} else := facts.value(_lines_need(key, group, subject.file.access))

_has_files(hit, likes) := sprintf("%s changes %s.", [_whole(hit), named]) if {
	named := text.some_of([like.path | some like in likes], sum([like.count | some like in likes]))
}

# What mends a call that a rule without requirements objects to.
_mend(subject) := {"mend": concat("", ["Take that line out", _to_git(subject.hit)])} if {
	_held(subject)[0].adds
} else := {"mend": concat("", ["Keep that line", _to_git(subject.hit)])} if {
	_held(subject)[0].removes
} else := {"mend": "Reword the message"} if {
	"message" in _keys_of(_rule(subject.hit))
	subject.call.message
} else := {}
