# METADATA
# description: guard.self. Only the user may change a policy layer, the hooks, the state folder or an off switch.
package skillgate.gates.guard

import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.places
import data.skillgate.lib.text

needs contains _guarded if input.writes

needs contains _guarded if _given_to_writer != set()

needs contains _hook_edit(touch) if {
	some touch in _touches
	touch.kind == "settings"
}

findings contains finding.new("guard.self", "ask", reason, _fix) if {
	some kind, paths in _changed
	reason := sprintf("This call changes %s (%s).", [
		data.skillgate.gates.guard.protects[kind].what,
		text.some_of(sort(paths), count(paths)),
	])
}

findings contains finding.new("guard.self", "ask", reason, _fix) if {
	some call in input.shell.calls
	_changes_state(call)
	reason := sprintf("`%s` changes what skillgate enforces or remembers.", [text.short(call.text)])
}

_fix := "Tell the user what you want to change and why, and let them approve it or do it themselves."

_guarded := {"kind": "guarded"}

_hook_edit(touch) := {"kind": "hookEdit", "path": _edited(touch)}

_edited(touch) := touch.place if {
	touch.above
} else := input.writes[touch.write].path

_changed[touch.kind] contains touch.place if {
	some touch in _touches
	not _leaves_hooks(touch)
}

# Where only a run would show the folder, the rest of the path has to do.
_changed[kind] contains file.path if {
	some file in input.writes
	file.dynamic
	not file.perhaps
	file.op != "mkdir"
	not regex.match(`^(/|[A-Z]:/)`, file.path)
	some kind, _ in data.skillgate.gates.guard.protects
	_looks_like(file.path, kind)
}

# A database client is not known to write, but that is what it is for.
_changed.state contains path if {
	some index in _given_to_writer
	index in facts.value(_guarded).stateReads
	path := input.reads[index].path
}

_looks_like(path, kind) if regex.match(data.skillgate.gates.guard.protects[kind].unplaced, path)

_looks_like(path, kind) if {
	row := data.skillgate.gates.guard.protects[kind]
	some ending in places.hooks[row.ofHosts]
	places.ends_in(path, concat("", array.concat([ending], [sprintf("/**%s**", [name]) | name := row.onlyNamed])))
}

_given_to_writer contains index if {
	some index, file in input.reads
	not file.shown
	regex.match(`\.db(-wal|-shm)?$`, file.path)
	some call in input.shell.calls
	call.seq == file.seq
	call.mayWrite
	not "-readonly" in call.args
}

_touches contains touch if {
	input.writes
	some touch in facts.value(_guarded).touches
	not input.writes[touch.write].perhaps
	_alters(input.writes[touch.write], touch)
}

_alters(file, _) if file.op in {"delete", "move", "trash"}

_alters(file, touch) if {
	file.op in {"write", "attribute"}
	not touch.above
}

# A formatter or `git restore` on a whole folder is left alone. A copy into it, or a find that picks the place, is not.
_alters(file, _) if file.from

_alters(file, _) if {
	file.op == "write"
	file.filter
}

_alters(file, touch) if {
	file.op == "mkdir"
	not file.exists
	regex.match(`(?i)(\.(json|rego|toml|yml|db|off)|/off)$`, file.path)
	not touch.above
}

_leaves_hooks(touch) if {
	touch.kind == "settings"
	not touch.above
	input.writes[touch.write].op == "write"
	edit := facts.value(_hook_edit(touch))
	edit.same
	not edit.emptied
}

_leaves_hooks(touch) if {
	touch.kind == "settings"
	touch.above
	input.writes[touch.write].op != "write"
	facts.value(_hook_edit(touch)).hooked == false
}

_changes_state(call) if lower(call.program) == "skillgate-hook"

_changes_state(call) if {
	lower(call.program) == "skillgate"
	not _command(call.operands) in data.skillgate.gates.guard.harmless
	call.operands
	not _asks_for_help(call)
}

# The program may be `$(which skillgate)`, `go run ./cmd/skillgate`, or behind a wrapper that is not known.
_changes_state(call) if {
	contains(call.text, "skillgate")
	_may_run_it(call)
	words := [trim_right(word, `)"'}`) | some word in split(call.text, " ")]
	regex.match(data.skillgate.gates.guard.wrapped, concat(" ", words))
	not _asks_for_help(call)
}

# These languages are not read, so inline code that names a guarded file and a way to change one has to do.
_changes_state(call) if {
	call.program in data.skillgate.gates.guard.inlineLanguages
	_names_a_place
	regex.match(data.skillgate.gates.guard.inlineChanges, input.tool.command)
}

_names_a_place if regex.match(data.skillgate.gates.guard.inlinePlaces, input.tool.command)

_names_a_place if {
	some ending in places.hooks.settings
	contains(input.tool.command, ending)
}

_names_a_place if {
	some ending in places.hooks.plugins
	contains(input.tool.command, concat("/", [ending, data.skillgate.gates.guard.protects.plugins.onlyNamed]))
}

_may_run_it(call) if call.mayWrap

_may_run_it(call) if [call.program, call.operands[0]] == ["go", "run"]

_command(operands) := concat(" ", array.slice(operands, 0, 2)) if {
	operands[0] in data.skillgate.gates.guard.groups
} else := operands[0]

_asks_for_help(call) if {
	some flag in call.flags
	flag in {"--help", "-h"}
}
