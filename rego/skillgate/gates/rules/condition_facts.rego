package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# The facts that each kind of condition needs, and the evidence that `earlier` goes by.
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

_lines_need(key, group, access) := {"kind": "lines", "path": access.path, key: group[key]}

# A project's layer sees content only inside the project.
_shows_lines(access) if {
	access.op != "read"
	not access.dynamic
	true in {input.layer.name != "project", "checkout" in object.keys(access)}
}

_branch_need(hit) := object.union(_moment(hit), {"kind": "branch"})

_work_need("dirty", subject) := object.union(_moment(subject.hit), {"kind": "dirty"})

_work_need("loses", subject) := {"kind": "loss", "call": object.get(subject.call, "seq", 0)}

_message_need(group, call) := {"kind": "message", "call": call.seq, "pattern": group.message}

_argument_need(name, pattern) := {"kind": "argument", "name": name, "pattern": pattern}
