package skillgate.lib.match

# METADATA
# description: True when a file, by its path or through its links, matches a glob, or is a folder that is handled whole and holds a match.
# scope: document
file(access, pattern) if {
	some path in _paths(access, pattern)
	regex.match(pattern.regexp, path)
}

file(access, pattern) if {
	_whole_folder(access)
	not access.filter
	pattern.folder != "."
	some path in _paths(access, pattern)
	some spelling in _spellings(pattern)
	_holds(path, spelling.folder)
}

# METADATA
# description: True when all that an access touches matches a glob, with its links followed.
only_file(access, pattern) if {
	some path in _paths(_as_it_really_is(access), pattern)
	regex.match(pattern.regexp, path)
}

# On macOS /tmp is /private/tmp, which is no other place.
_as_it_really_is(access) := access if {
	endswith(access.real, access.path)
} else := object.union(object.remove(access, ["rel"]), {"path": access.real})

# METADATA
# description: True when a file whose folder is only known at run time has a name that could match.
unplaced_file(access, pattern) if {
	access.dynamic
	not access.rel
	not regex.match(`^(/|[A-Z]:/)`, access.path)
	regex.match(pattern.regexp, access.path)
}

# METADATA
# description: True unless a write is known to leave alone every file that a glob matches.
# scope: document
may_change(access, _) if access.dynamic

may_change(access, pattern) if file(access, pattern)

# Among bound files, a plain name may be a folder's.
may_change(access, pattern) if {
	some path in _paths(access, pattern)
	some spelling in _spellings(pattern)
	_holds(trim_prefix(spelling.source, "./"), path)
}

may_change(access, pattern) if {
	_whole_folder(access)
	some path in _paths(access, pattern)
	_may_hold_match(path, pattern)
}

_may_hold_match(path, pattern) if {
	some spelling in _spellings(pattern)
	_holds(path, spelling.folder)
}

_may_hold_match(path, pattern) if {
	pattern.deep
	some spelling in _spellings(pattern)
	_holds(spelling.folder, path)
}

_spellings(pattern) := array.concat([pattern], object.get(pattern, "respelled", []))

# A folder that is copied or moved into place does not exist yet.
_whole_folder(access) if {
	access.recursive
	true in {object.get(access, "isDir", false), object.get(access, "from", "") != ""}
}

_holds(".", _)

_holds(folder, path) if startswith(concat("", [folded(path), "/"]), concat("", [trim_suffix(folded(folder), "/"), "/"]))

# METADATA
# description: A path as it is compared, which on Windows is without letter case and with either slash.
folded(path) := lower(replace(path, `\`, "/")) if {
	on_windows
} else := path

# METADATA
# description: True when the call is made on a drive or a share.
on_windows if regex.match(`^([A-Z]:/|//)`, input.cwd)

_paths(access, pattern) := {access.path, access.real} if {
	pattern.absolute
} else := {trim_prefix(path, above) | some path in [access.path, access.real]; startswith(path, above)} if {
	pattern.up
	steps := split(input.root, "/")
	above := concat("/", array.concat(array.slice(steps, 0, count(steps) - pattern.up), [""]))
} else := {path | some path in object.filter(access, ["rel", "realRel"])}

# METADATA
# description: The checkout that holds a folder of the event, or "" when none does.
# scope: document
checkout("") := ""

checkout(dir) := found if {
	dir != ""
	found := input.checkouts[dir]
} else := input.root if dir != ""
