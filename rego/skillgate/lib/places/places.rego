# METADATA
# description: Knows what each host keeps where. Its table is generated from internal/base/places.
package skillgate.lib.places

# METADATA
# description: |
#   How the paths end through which skillgate is hooked into a host, by kind: "settings" are files, and "plugins" folders.
#   An ending is a glob that starts at any folder, or at a variable.
hooks[kind] contains ending if {
	some host in data.skillgate.lib.places.hosts
	some kind, endings in host.hooks
	some ending in endings
}

# METADATA
# description: True when a path, of which the start may only be known at run time, has an ending.
ends_in(path, ending) if {
	plain := regex.replace(path, `^\$(?:\{(?:env:)?(\w+)[^}]*\}|(?:env:)?(\w+))`, "$$${1}${2}")
	glob.match(lower(concat("", ["**/", ending])), ["/"], lower(concat("", ["/", plain])))
}
