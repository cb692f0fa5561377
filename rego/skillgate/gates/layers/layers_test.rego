package skillgate.gates.layers_test

import data.skillgate.gates.layers
import data.skillgate.testing_test as t

test_a_layer_that_does_not_load[state] if {
	some state, effect in {"invalid": "deny", "stale": "warn"}
	given := t.before("ls", {"layers": [{"name": "project", "state": state, "error": "policy.json:3"}, {"name": "user", "state": "ok"}]})
	{[finding.rule, finding.effect] | some finding in layers.findings} == {[concat(".", ["policy", state]), effect]} with input as given
	t.records(layers.updates, concat("-", ["policy", state]))[0].reason == "policy.json:3" with input as given
}
