# Where a file may be written: artifact.trash, artifact.new and artifact.alias.
package skillgate.gates.artifact

import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.text

needs contains _aliases if input.writes

findings contains finding.deny("artifact.trash", reason, fix) if {
	_binned != set()
	_section.noRecycleBin
	reason := sprintf("This command puts %s in a recycle bin, where leftovers pile up.", [_listed(_binned)])
	fix := "Delete what is no longer needed, or leave it where it is."
}

findings contains finding.deny("artifact.new", reason, _register_fix) if {
	_unregistered != set()
	reason := sprintf("The policy does not list %s among the files that may be written.", [_listed(_unregistered)])
}

findings contains finding.deny("artifact.alias", reason, fix) if {
	some file in _targets
	file.rel
	file.real != file.path
	not _replaces_link(file)
	reason := sprintf("%s leads through a symbolic link to %s.", [file.name, file.real])
	fix := sprintf("If that is the file you mean, write to %s by that path.", [file.real])
}

findings contains finding.deny("artifact.alias", reason, "Write to a new file, or ask the user to unlink it.") if {
	some file in _targets
	file.path in facts.value(_aliases).linked
	reason := sprintf("%s has more than one hard link, so a write to it changes other paths too.", [file.name])
}

findings contains finding.deny("artifact.alias", reason, "Write to a local path.") if {
	input.writes
	some path in facts.value(_aliases).network
	reason := sprintf("%s is a network or device path, which can stand for any file.", [text.short(path)])
}

_aliases := {"kind": "alias"}

_replaces_link(file) if _call(file).program == "ln"

_listed(names) := text.some_of(sort(names), count(names))

_binned contains file.path if {
	some file in input.writes
	file.op == "trash"
}

_binned contains file.from if {
	some file in input.writes
	file.from
	_in_bin(file.path)
	not _in_bin(file.from)
}

_in_bin(path) if regex.match(data.skillgate.gates.artifact.bin, trim_prefix($"{path}/", $"{input.root}/"))

_unregistered contains file.name if {
	_section.registerNew
	some file in _targets
	not _edited_by_tool(file)
	not _registered(file)
}

# A write tool shows the user its change to an existing file; the shell does not.
_edited_by_tool(file) if {
	_by_write_tool
	file.exists
}

_registered(file) if _matches(_section.allowNew, file.name)

_registered(file) if {
	file.recursive
	_matches(_section.allowNew, concat("", [file.name, "/"]))
}

_registered(file) if file.path in input.managed.outputs

_register_fix := sprintf("Write to a path that matches %s, or outside the project. %s", [globs, _otherwise]) if {
	globs := text.some_of(_section.allowNew.written, count(_section.allowNew.written))
	globs != ""
} else := concat(" ", ["Write outside the project.", _otherwise])

_otherwise := concat(" ", [
	"Change an existing file with the edit tool.",
	"If the file belongs there, ask the user to add it to artifact.allowNew.",
])
