package skillgate.gates.router

import data.skillgate.lib.switches

# A variable comes first, then the system's layer, the user's, the project's, and the default.
_settings := object.union_n(array.flatten([data.skillgate.gates.router.defaults, _sections, _variables]))

_variables := [input.settings | _locking == []]

# The locked layers that make the shortlist a demand. They alone then say how it is made.
_locking := [layer | some layer in ["project", "user", "system"]; layer in switches.locked; input.policies[layer].artifact]

# The "router" sections, the one with the last word last.
_sections := [input.policies[layer].router | some layer in _layers]

default _layers := ["project", "user", "system"]

# Under a higher layer's artifact rules the shortlist is a demand, which a project may not lift.
_layers := _locking if {
	_locking != []
} else := ["user", "system"] if {
	some layer in ["user", "system"]
	input.policies[layer].artifact
}

_routes[name] := row if {
	some name, row in object.union_n(array.concat([data.skillgate.gates.router.routes], [section.routes | some section in _sections]))
	not row.enabled == false
	row.skill
	row.patterns
}

_artifacts := [input.policies[layer].artifact | some layer in ["system", "user", "project"]]

# True when a shortlist must be dealt with before the next command or write.
_binding if _artifacts[0]

_resource_routing := [artifact.resourceRouting | some artifact in _artifacts; artifact.resourceRouting.enabled][0] if {
	_binding
} else := data.skillgate.gates.router.resourceRouting if {
	not _binding
}
