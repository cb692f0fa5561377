package skillgate.gates.delete

import data.skillgate.lib.facts

# What has a protected name, or lies in a protected place, and may go all the same.

needs contains _checked_out(file) if {
	some file in input.writes
	_is_linked_git_folder(file)
}

_is_gits_leftover(file) if {
	contains(concat("", [file.path, "/"]), "/.git/")
	regex.match(`\.lock$|^(-type f )?-name \S+\.lock( -type f)?( ! -type d)?$`, _picked(file))
}

_is_gits_leftover(file) if regex.match(data.skillgate.gates.delete.leftovers, file.real)

# That of a submodule or a worktree may go once nothing is checked out from it.
_is_gits_leftover(file) if {
	_is_linked_git_folder(file)
	trees := facts.value(_checked_out(file))
	every tree in trees {
		_line_removes(tree)
	}
}

_picked(file) := concat(" ", file.filter) if {
	file.filter
} else := file.path

_is_linked_git_folder(file) if {
	file.op == "delete"
	file.recursive
	not file.dynamic
	regex.match(`/\.git/(modules|worktrees)(/|$)`, file.real)
}

_checked_out(file) := {"kind": "checkedOut", "path": file.real}

_line_removes(tree) if {
	some file in input.writes
	file.op == "delete"
	not file.filter
	_is_within(tree, file.real)
}

_line_removes(tree) if {
	some call in input.shell.calls
	call.program == "git"
	not call.idle
	words := object.get(call, ["meaning", "command"], call.operands)
	array.slice(words, 0, 2) in {["submodule", "deinit"], ["worktree", "remove"]}
	_names_tree(call, array.slice(words, 2, count(words)), tree)
}

_names_tree(call, _, _) if "--all" in call.flags

_names_tree(call, words, tree) if {
	some word in words
	tree in {word, concat("/", [call.cwd, word])}
}

_is_scratch(file) if {
	not file.mayStray
	_is_temporary(file)
}

_is_temporary(file) if file.temporary

_is_temporary(file) if {
	not file.realRel
	_is_below_temporary(file.real)

	# The folder that has the protected name in it, which must not be one that the home or the project lies in.
	owner := regex.split(data.skillgate.gates.delete.pattern, file.real)[0]
	not _is_within(input.home, owner)
	not _is_within(input.root, owner)
	not _is_within(file.real, input.root)
}

_is_below_temporary(path) if {
	_is_in_tmp(path)
	not _is_in_home(path)
}

_is_below_temporary(path) if startswith(path, concat("", [input.home, "/AppData/Local/Temp/"]))

# Git Bash's /tmp comes with a drive.
_is_in_tmp(path) if strings.any_prefix_match(regex.replace(path, `^[A-Z]:`, ""), data.skillgate.gates.delete.temporary)

_is_in_home(path) if {
	input.home != ""
	_is_within(path, input.home)
}

# An agent reads its set-up at the top of a project or of the home. One further down is a copy.
_is_nested_copy(file) if {
	not _home_is_in_project
	every path in [file.rel, file.realRel] {
		_has_only_copies(path)
	}
}

_is_nested_copy(file) if {
	some name in data.skillgate.gates.delete.setUps
	every path in [file.path, file.real] {
		contains(concat("", [path, "/"]), sprintf("/%s/%s/", [name, name]))
	}
}

_has_only_copies(rel) if {
	parts := split(rel, "/")
	others := [part | some part in parts; not part in data.skillgate.gates.delete.setUps]
	not regex.match(data.skillgate.gates.delete.pattern, concat("/", others))
	some name in array.slice(parts, 1, count(parts))
	name in data.skillgate.gates.delete.setUps
}

_home_is_in_project if _is_within(input.home, input.root)

_spared(file) := {"spares": data.skillgate.gates.delete.names} if {
	_is_scratch(file)
} else := {"spares": data.skillgate.gates.delete.setUps} if {
	file.realRel != "."
	not _home_is_in_project
} else := {}
