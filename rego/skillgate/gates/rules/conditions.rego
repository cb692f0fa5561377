package skillgate.gates.rules

import data.skillgate.lib.facts
import data.skillgate.lib.match

# When each kind of condition holds for certain.

_holds("command", group, subject) if true in _command_matches(group, subject.call)

_holds("matches", group, subject) if {
	call := subject.call
	some variables in {[], object.get(call, "env", []), object.get(call, "variables", [])}
	some words in {[call.text], array.concat([call.program], call.args)}
	regex.match(group.matches, concat(" ", array.concat(variables, words)))
}

_holds("in", group, subject) if {
	folder := _folder_of(subject)
	checkout := match.checkout(folder)
	relative := {"rel": _from(checkout, folder) | checkout != ""}
	some pattern in group.compiled.globs["in"]
	match.file(object.union({"path": folder, "real": folder}, relative), pattern)
}

# A file of a change has been put to all of an object's `path`, `op`, `adds` and `removes` at once.
_holds(key, group, subject) if {
	key in {"path", "op", "adds", "removes"}
	subject.file.like.passes[group.compiled.name]
}

_holds("path", group, subject) if {
	some pattern in group.compiled.globs.path
	_has_path(group, subject.file.access, pattern)
}

_holds("op", group, subject) if {
	some op in _ops(subject.file.access)
	op in group.op
}

_holds("recursive", group, subject) if group.recursive == subject.file.access.recursive

_holds("recursive", group, subject) if {
	group.recursive == false
	not subject.file.access.recursive
}

_holds("earlier", group, subject) if {
	some op in group.earlier
	facts.value(_earlier_need(subject.file.access)).ops[op]
}

_holds("earlier", group, subject) if {
	some access in input.writes
	access.real == subject.file.access.real
	access.seq < subject.file.access.seq
	_own_op(access) in group.earlier
}

_holds(key, group, subject) if {
	side := {"adds": "added", "removes": "removed"}[key]
	facts.value(_lines_need(key, group, subject.file.access))[side]
}

_holds("changed", group, subject) if {
	some like in _changed_files_of(subject.hit)
	_is_on(like, subject.branch)
	like.passes[_changed_test(group)]
}

_holds("branch", group, subject) if {
	some pattern in group.compiled.globs.branch
	regex.match(pattern.regexp, subject.branch.name)
}

_holds("branch", group, subject) if {
	subject.branch.isDefault
	"@default" in group.branch
}

# Outside git nothing is committed, and nothing shows that no work is lost.
_holds(key, group, subject) if {
	key in {"dirty", "loses"}
	need := _work_need(key, subject)
	group[key] == _shows_work(need)
}

# U+FFFC stands for a part of a message that only a run would tell. A match beside such a part is one for certain.
_holds("message", group, subject) if {
	not subject.call.message.sources
	some found in regex.find_n(group.message, subject.call.message.text, -1)
	not contains(found, "\ufffc")
}

_holds("message", group, subject) if facts.value(_message_need(group, subject.call)).matches

_holds("input", group, _) if {
	every name, pattern in group.input {
		facts.value(_argument_need(name, pattern)).matches
	}
}

_holds("agent", group, _) if {
	some pattern in group.compiled.globs.agent
	regex.match(pattern.regexp, object.get(input.agent, "type", ""))
}

# When only a run would tell.
_may_hold("command", group, subject) if false in _command_matches(group, subject.call)

_may_hold("in", _, subject) if _folder_of(subject) == ""

_may_hold("path", group, subject) if {
	not _exempts(group)
	some pattern in group.compiled.globs.path
	match.unplaced_file(subject.file.access, pattern)
}

_may_hold("branch", _, subject) if subject.branch.unknown

_may_hold("message", _, subject) if contains(subject.call.message.text, "\ufffc")

_command_matches(group, call) := {match.command(call, reading, pattern) |
	some reading in match.readings(call)
	some pattern in group.compiled.patterns
	lower(pattern.program) == reading.program
}

_folder_of(subject) := object.get(subject.call, "cwd", input.cwd)

_from(checkout, folder) := "." if {
	folder == checkout
} else := trim_prefix(folder, concat("", [trim_suffix(checkout, "/"), "/"]))

# An exception covers neither a folder that merely holds a match, nor a link that leads elsewhere.
_has_path(group, access, pattern) if {
	_exempts(group)
	match.only_file(access, pattern)
}

_has_path(group, access, pattern) if {
	not _exempts(group)
	match.file(access, pattern)
}

_exempts(group) if startswith(group.compiled.name, "unless")

_ops(access) := {"read"} if {
	access.op == "read"
} else := {"delete"} if {
	access.op in {"delete", "move", "trash"}
} else := {"create"} if {
	access.op != "attribute"
	not access.exists
} else := {"create", "edit"} if {
	access.op == "write"
	access.isDir
} else := {"edit" | access.op != "mkdir"}

_changed_test(group) := concat("/", [group.compiled.name, "changed"])

default _shows_work(_) := false

_shows_work(need) if facts.missing(need)

_shows_work(need) if facts.value(need).count > 0
