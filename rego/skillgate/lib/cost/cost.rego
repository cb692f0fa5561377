# METADATA
# description: Says when an action is expensive, and what it must then declare.
package skillgate.lib.cost

_thresholds := object.union(
	{"wallSeconds": 300, "cpuSeconds": 1800, "outputBytes": 104857600, "networkRequests": 100},
	object.get(input.policy, "thresholds", {}),
)

# METADATA
# description: The estimates that reach their threshold, in words.
reached(action) := [sprintf("%s %v", [name, estimate]) |
	some name, estimate in action.estimates
	estimate >= _thresholds[name]
]

# METADATA
# description: What an expensive action lacks; nothing for a cheap one.
undeclared(action) := [name |
	reached(action) != []
	some name, declared in {
		"a hypothesis": object.get(action, "hypothesis", "") != "",
		"abortWhen": object.get(action, "abortWhen", "") != "",
		"an assertion": action.assertions != [],
		"an input file": "input" in {file.role | some file in action.files},
	}
	declared == false
]
