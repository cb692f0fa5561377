# METADATA
# description: Reads the answers to needs. A rule adds a need to its `needs`, and finds the answer here in the next round.
package skillgate.lib.facts

# As one value it is built once. A rule for each key would go through all facts at every look-up.
# regal ignore:prefer-set-or-object-rule
_by_need := {fact.need: fact | some fact in input.facts}

# METADATA
# description: True once the need has its answer, whichever that is.
answered(need) if _by_need[need]

# METADATA
# description: The need's value; undefined before it is answered, and when it is missing or an error.
value(need) := _by_need[need].value

# METADATA
# description: True when what the need asks about does not exist.
missing(need) if _by_need[need].missing

# METADATA
# description: Why the need could not be filled.
error(need) := _by_need[need].error

# METADATA
# description: For a need that takes too long, a step after which it can be filled. It has no full stop.
cure(need) := _by_need[need].cure

# METADATA
# description: The need for a file's `sha256`, `bytes`, `modifiedAt` and `real` path. A relative path is in the root.
file(path) := {"kind": "file", "path": path}

# METADATA
# description: The need for a document of evidence that is not in `input.evidence`.
document(scope, doc) := {"kind": "evidence", "scope": scope, "doc": doc}

# METADATA
# description: The need for the catalog's entries of these names.
skills(names) := {"kind": "skills", "names": names}

# METADATA
# description: The need for a fact of the program that embeds the engine. The argument is any JSON value, or null.
host(name, argument) := {"kind": "host", "name": name, "argument": argument}

# METADATA
# description: The need for the project's waivers. A gate that uses every round asks for it early, since a finding needs it.
waivers := document("shared", concat("", ["waivers/", input.root]))
