# METADATA
# description: Joins a built-in gate's table with the rows that policies add to it.
package skillgate.lib.rows

# METADATA
# description: |
#   The rows in force for a policy section such as "formats". Each has its `name`, and its `layer` unless it is built in.
#   A layer's row stands beside the built-in one of its name and borrows what it leaves out, so it can only add demands.
#   The system and user layers can switch a built-in row off; a project cannot.
in_force(table, section) := array.concat(built_in, added) if {
	built_in := [object.union(row, {"name": name}) |
		some name, row in table
		not _switched_off(section, name)
	]
	added := [object.union_n([object.get(table, name, {}), row, {"name": name, "layer": layer}]) |
		some layer, policy in input.policies
		some name, row in policy[section]
		not row.enabled == false
	]
}

_switched_off(section, name) if {
	some layer in ["system", "user"]
	input.policies[layer][section][name].enabled == false
}

# METADATA
# description: A finding, marked with the layer of the row that raised it.
attributed(finding, row) := object.union(finding, object.filter(row, ["layer"]))
