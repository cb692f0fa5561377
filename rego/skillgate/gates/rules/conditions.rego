package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.match

# Each kind of condition: the facts that it needs, when it holds, and when only a run would tell.
_needs_for(key, group, subject) := {_change_need(subject.hit)} if {
	_asks_the_change(key, subject.hit)
	_sees_change(subject.hit)
} else := {_lines_need(key, group, subject.file.access)} if {
	key in {"adds", "removes"}
	_shows_lines(subject.file.access)
} else := {_earlier_need(subject.file.access)} if {
	key == "earlier"
} else := {_branch_need(subject.hit)} if {
	key == "branch"
} else := {_work_need(key, subject)} if {
	key in {"dirty", "loses"}
} else := {_message_need(group, subject.call)} if {
	key == "message"
	subject.call.message.sources
} else := {_argument_need(name, pattern) | key == "input"; some name, pattern in group.input}

_asks_the_change("changed", _)

_asks_the_change(key, hit) if {
	key in _file_keys
	_sends_change(hit)
}

_holds("command", group, subject) if true in _command_matches(group, subject.call)

_may_hold("command", group, subject) if false in _command_matches(group, subject.call)

_command_matches(group, call) := {match.command(call, reading, pattern) |
	some reading in match.readings(call)
	some pattern in group.compiled.patterns
	lower(pattern.program) == reading.program
}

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

_may_hold("in", _, subject) if _folder_of(subject) == ""

_folder_of(subject) := object.get(subject.call, "cwd", input.cwd)

_from(checkout, folder) := "." if {
	folder == checkout
} else := trim_prefix(folder, concat("", [trim_suffix(checkout, "/"), "/"]))

# A file of a change has been put to all of an object's `path`, `op`, `adds` and `removes` at once.
_holds(key, group, subject) if {
	key in {"path", "op", "adds", "removes"}
	subject.file.like.passes[group.compiled.name]
}

_holds("path", group, subject) if {
	some pattern in group.compiled.globs.path
	_has_path(group, subject.file.access, pattern)
}

_may_hold("path", group, subject) if {
	not _exempts(group)
	some pattern in group.compiled.globs.path
	match.unplaced_file(subject.file.access, pattern)
}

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

_holds("op", group, subject) if {
	some op in _ops(subject.file.access)
	op in group.op
}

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

_holds("recursive", group, subject) if group.recursive == object.get(subject.file.access, "recursive", false)

_holds("earlier", group, subject) if facts.value(_earlier_need(subject.file.access)).ops[group.earlier[_]]

_holds("earlier", group, subject) if {
	some access in input.writes
	access.real == subject.file.access.real
	access.seq < subject.file.access.seq
	_own_op(access) in group.earlier
}

updates contains evidence.on_pass(_in(_earlier_need(hit.access), evidence.put("session", "ops", _own_op(hit.access), true))) if {
	some hit in _hits
	hit.owner.earlier
}

_earlier_need(access) := facts.document("session", concat("/", ["wrote", access.real]))

# A file that is moved or copied into place is not the session's own making.
_own_op(access) := "create" if {
	access.op in {"write", "mkdir"}
	not access.exists
	not access.from
} else := "edit" if {
	access.op == "write"
}

_holds(key, group, subject) if {
	side := {"adds": "added", "removes": "removed"}[key]
	facts.value(_lines_need(key, group, subject.file.access))[side]
}

_lines_need(key, group, access) := {"kind": "lines", "path": access.path, key: group[key]}

# A project's layer sees content only inside the project.
_shows_lines(access) if {
	access.op != "read"
	not access.dynamic
	true in {input.layer.name != "project", "checkout" in object.keys(access)}
}

_holds("changed", group, subject) if {
	some like in _changed_files_of(subject.hit)
	_is_on(like, subject.branch)
	like.passes[_changed_test(group)]
}

_changed_test(group) := concat("/", [group.compiled.name, "changed"])

_holds("branch", group, subject) if {
	some pattern in group.compiled.globs.branch
	regex.match(pattern.regexp, subject.branch.name)
}

_holds("branch", group, subject) if {
	subject.branch.isDefault
	"@default" in group.branch
}

_may_hold("branch", _, subject) if subject.branch.unknown

_branch_need(hit) := object.union(_moment(hit), {"kind": "branch"})

# Outside git nothing is committed, and nothing shows that no work is lost.
_holds(key, group, subject) if {
	key in {"dirty", "loses"}
	need := _work_need(key, subject)
	group[key] == _shows_work(need)
}

default _shows_work(_) := false

_shows_work(need) if facts.missing(need)

_shows_work(need) if facts.value(need).count > 0

_work_need("dirty", subject) := object.union(_moment(subject.hit), {"kind": "dirty"})

_work_need("loses", subject) := {"kind": "loss", "call": object.get(subject.call, "seq", 0)}

# U+FFFC stands for a part of a message that only a run would tell. A match beside such a part is one for certain.
_holds("message", group, subject) if {
	not subject.call.message.sources
	some found in regex.find_n(group.message, subject.call.message.text, -1)
	not contains(found, "\ufffc")
}

_holds("message", group, subject) if facts.value(_message_need(group, subject.call)).matches

_may_hold("message", _, subject) if contains(subject.call.message.text, "\ufffc")

_message_need(group, call) := {"kind": "message", "call": call.seq, "pattern": group.message}

_holds("input", group, _) if {
	every name, pattern in group.input {
		facts.value(_argument_need(name, pattern)).matches
	}
}

_argument_need(name, pattern) := {"kind": "argument", "name": name, "pattern": pattern}

_holds("agent", group, _) if {
	some pattern in group.compiled.globs.agent
	regex.match(pattern.regexp, object.get(input.agent, "type", ""))
}
