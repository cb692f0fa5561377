package skillgate.gates.rules

import data.skillgate.lib.host
import data.skillgate.lib.text

_briefed_rules := 10

context contains concat("\n", array.flatten([[head], lines, more, note])) if {
	input.event == "session.start"
	input.policy.rules
	not input.policy.mode == "observe"
	head := sprintf("skillgate enforces these rules of the %s policy:", [input.layer.name])
	lines := [_line(rule) | some rule in array.slice(input.policy.rules, 0, _briefed_rules)]
	more := [sprintf("- %d more, which a denial will explain.", [rest]) |
		rest := count(input.policy.rules) - _briefed_rules
		rest > 0
	]
	note := [_how_checks_count | input.policy.index.checks]
}

_how_checks_count := "A check counts when all of it runs, without a filter or a path. Its output may be piped." if {
	input.settings.witness
} else := concat(" ", [
	"A check counts only when its exit status shows: run it alone or in an && chain, not piped into tail or grep.",
	sprintf("To pipe it, use `%s`.", [host.piped("COMMAND")]),
])

_line(rule) := sprintf("- Avoid %s.", [_occasions(rule.when)]) if {
	rule.require == []
} else := sprintf("- Before %s: %s.", [_occasions(rule.when), concat("; ", array.flatten([_wants(entry) | some entry in rule.require]))])

_occasions(when) := text.some_of(occasions, count(occasions)) if {
	occasions := [sprintf(kind.format, [entry]) | some kind in input.policy.index.occasions; some entry in when[kind.key]]
}

_wants(requirement) := array.flatten([
	[sprintf("`%s` must have passed%s%s", [concat("` or `", requirement.passed), where, files]) |
		where := concat("", [sprintf(" in %s", [folder]) | folder := requirement.in])
		except := concat("", [sprintf(" (except %s)", [concat(", ", globs)]) | globs := requirement.except])
		files := concat("", [sprintf(" since the last change to %s%s", [concat(", ", globs), except]) | globs := requirement.unchanged])
	],
	[sprintf("load the skill `%s`", [name]) | name := requirement.skill],
	[sprintf("read all of %s", [path]) | path := requirement.read],
	[sprintf("at most %d such calls in a session", [limit]) | limit := requirement.atMost],
	[sprintf("not after %s", [_occasions(when)]) | when := requirement.notAfter],
])
