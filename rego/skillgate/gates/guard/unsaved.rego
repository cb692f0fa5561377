package skillgate.gates.guard

import data.skillgate.lib.facts

# git stash and git clean take away what is not committed, without naming it.

needs contains _unsaved(call) if some call in _sweeps

_changed[file.kind] contains file.place if {
	some call in _sweeps
	some file in facts.value(_unsaved(call))
	_matters(file)
	_takes(call, file)
}

_sweeps contains call if {
	some call in input.shell.calls
	call.program == "git"
	call.cwd != ""
	not call.idle
	not call.guessed
	_is_sweep(call)
}

_is_sweep(call) if call.operands[0] == "clean"

_is_sweep(call) if array.slice(object.get(call, ["meaning", "command"], call.operands), 0, 2) == ["stash", "push"]

_unsaved(call) := {"kind": "guardedUnsaved", "folder": call.cwd, "pathspecs": _pathspecs(call)}

_pathspecs(call) := ["."] if {
	call.operands == ["clean"]
} else := [] if {
	array.slice(call.operands, 0, 2) == ["stash", "save"]
} else := array.slice(call.operands, 2, count(call.operands)) if {
	array.slice(call.operands, 0, 2) == ["stash", "push"]
} else := array.slice(call.operands, 1, count(call.operands))

_matters(file) if {
	file.kind == "layer"
	regex.match(`\.(json|rego|ya?ml)$`, file.path)
}

_matters(file) if file.kind == "plugins"

_matters(file) if {
	file.kind == "settings"
	not file.sameHooks
}

_takes(call, file) if {
	call.operands[0] == "stash"
	_stashes(file.state, object.get(call, "flags", []))
}

_takes(call, file) if {
	call.operands[0] == "clean"
	_cleans(file.state, object.get(call, "flags", []))
	_enters_its_folder(call, file)
	not _is_excluded(call, file)
}

_stashes("untracked", flags) if "--include-untracked" in flags

_stashes("ignored", flags) if "--all" in flags

_stashes("staged", flags) if not "--keep-index" in flags

_stashes("changed", flags) if not "--staged" in flags

_cleans("untracked", flags) if not "-X" in flags

_cleans("ignored", flags) if "-x" in flags

_cleans("ignored", flags) if "-X" in flags

_enters_its_folder(_, file) if not file.inNewFolder

_enters_its_folder(call, _) if "-d" in call.flags

_enters_its_folder(call, _) if count(call.operands) > 1

# As in a .gitignore, a pattern may fit the file or any folder above it.
_is_excluded(call, file) if {
	some value in call.values
	some shape in ["%s", "%s/**", "**/%s", "**/%s/**"]
	glob.match(sprintf(shape, [trim(value, "/")]), ["/"], file.rel)
}
