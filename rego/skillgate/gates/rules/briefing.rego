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

_how_checks_count := "A check counts when all of it runs, without a filter or a path. Its output may be piped." if {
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
	occasions := [sprintf(kind.format, [entry]) | some kind in input.policy.index.occasions; some entry in when[kind.key]]
}

_spans := {"session": "in a session", "turn": "in a turn", "content": "with the same words on the same files"}

_wants(requirement) := array.flatten([
	[sprintf("`%s` must have passed%s%s", [concat("` or `", requirement.passed), where, files]) |
		where := concat("", [sprintf(" in %s", [folder]) | folder := requirement.in])
		except := concat("", [sprintf(" (except %s)", [concat(", ", globs)]) | globs := requirement.except])
		files := concat("", [sprintf(" since the last change to %s%s", [concat(", ", globs), except]) | globs := requirement.unchanged])
	],
	[sprintf("load the skill `%s`", [name]) | name := requirement.skill],
	[sprintf("read all of %s", [path]) | path := requirement.read],
	[sprintf("the change must have %s", [concat(" or ", globs)]) | globs := requirement.changed],
	[sprintf("at most %d such calls %s", [limit, _spans[_span_of(requirement)]]) | limit := requirement.atMost],
	[sprintf("only after %s", [_occasions(when)]) | when := requirement.after],
	[sprintf("not after %s", [_occasions(when)]) | when := requirement.notAfter],
])
