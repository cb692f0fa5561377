package skillgate.gates.rules

import data.skillgate.lib.host
import data.skillgate.lib.text

_briefed_rules := 10

context contains concat("\n", array.flatten([[head], lines, more, _pack_lines, note])) if {
	input.event == "session.start"
	count(_briefed) + count(_pack_lines) > 0
	head := sprintf("skillgate enforces these rules of the %s policy:", [input.layer.name])
	lines := [text.line(concat("", ["- ", _for_each(rule), _line(rule)])) | some rule in array.slice(_briefed, 0, _briefed_rules)]
	more := [sprintf("- %d more, which a denial will explain.", [rest]) |
		rest := count(_briefed) - _briefed_rules
		rest > 0
	]
	note := [_how_checks_count | _briefs_a_check]
}

_briefed := [rule | some rule in input.policy.rules; not rule.pack; _is_enforced(rule)]

_pack_lines := [concat("", ["- ", pack.summary]) | _is_enforced({}); some pack in input.policy.index.packs]

_briefs_a_check if _briefed[_].require[_].passed

default _for_each(_) := ""

_for_each(rule) := sprintf("For each {} in %s that you touch: ", [rule.each])

_how_checks_count := "A required command counts only if you run it whole, without adding a test filter or a path. You may pipe its output." if {
	input.settings.witness
} else := concat(" ", [
	"A check counts only when its exit status shows: run it alone or in an && chain, not piped into tail or grep.",
	sprintf("To pipe it, use `%s`.", [host.piped("COMMAND")]),
])

_line(rule) := sprintf("Avoid %s.", [_about(rule)]) if {
	rule.require == []
} else := sprintf("Before %s: %s.", [_about(rule), concat("; ", array.flatten([_wants(entry) | some entry in rule.require]))])

_about(rule) := concat("", [_occasions(rule.when), object.get(rule, "narrowing", "")])

_occasions(when) := text.some_of(occasions, count(occasions)) if {
	occasions := [sprintf(kind.format, [_entry_in_words(kind.key, entry)]) | some kind in input.policy.index.occasions; some entry in when[kind.key]]
}

_entry_in_words(key, entry) := _files_in_words([entry]) if {
	key in {"read", "write", "finish"}
} else := entry

_files_in_words(globs) := "any file" if {
	"**" in globs
} else := text.some_of(globs, count(globs))

default _exceptions(_) := ""

# The briefing is read in every session, and the agent loses little by running a check that it could have spared.
_exceptions(requirement) := sprintf(" (except %s)", [listed]) if {
	listed := concat(", ", requirement.except)
	count(listed) <= 60
} else := " (with some exceptions)" if {
	requirement.except
}

_spans := {"session": "in a session", "turn": "in a turn", "content": "with the same arguments while no file changes"}

_wants(requirement) := array.flatten([
	[sprintf("`%s` must have passed%s%s", [concat("` or `", requirement.passed), where, files]) |
		where := concat("", [sprintf(" in %s", [folder]) | folder := requirement.in])
		files := concat("", [sprintf(" since the last change to %s%s", [_files_in_words(globs), _exceptions(requirement)]) | globs := requirement.unchanged])
	],
	[sprintf("load the skill `%s`", [name]) | name := requirement.skill],
	[sprintf("read all of %s", [path]) | path := requirement.read],
	[sprintf("the change must include %s", [concat(" or ", globs)]) | globs := requirement.changed],
	[sprintf("at most %d such calls %s", [limit, _spans[_span_of(requirement)]]) | limit := requirement.atMost],
	[sprintf("only after %s", [_occasions(when)]) | when := requirement.after],
	[sprintf("not after %s", [_occasions(when)]) | when := requirement.notAfter],
])
