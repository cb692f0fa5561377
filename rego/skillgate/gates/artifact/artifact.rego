# METADATA
# description: The rules of a policy's artifact section. This file holds what they share.
package skillgate.gates.artifact

_section := input.policy.artifact

# The files that the call writes in the project. `name` is the path that globs see.
_targets contains object.union(file, {"name": name}) if {
	some file in input.writes
	file.op == "write"
	name := object.get(file, "rel", object.get(file, "realRel", "."))
	name != "."
	not _sweeps(file)
}

# A formatter or a find on a folder, and git restoring what it tracks, create nothing that could be named.
_sweeps(file) if {
	true in object.filter(file, ["recursive", "isDir"])
	not file.from
}

_sweeps(file) if {
	not file.from
	_call(file).program == "git"
	_call(file).operands[0] in {"checkout", "restore"}
}

_by_write_tool if {
	input.event == "tool.before"
	input.tool.kind == "write"
}

_call(file) := [call | some call in input.shell.calls; call.seq == file.seq][0]

_matches(globs, name) if regex.match(globs.regexp, name)

_action := input.managed.action if input.event == "tool.before"

_outputs(action) := {trim_prefix(trim_prefix(replace(file.path, `\`, "/"), concat("", [input.root, "/"])), "./") |
	some file in action.files
	file.role == "output"
}
