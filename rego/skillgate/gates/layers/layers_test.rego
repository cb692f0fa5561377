package skillgate.gates.layers_test

import data.skillgate.gates.layers
import data.skillgate.testing_test as t

test_a_layer_that_does_not_load[state] if {
	some state, effect in {"invalid": "deny", "stale": "warn"}
	given := t.before("ls", {"layers": [{"name": "project", "state": state, "error": "policy.json:3"}, {"name": "user", "state": "ok"}]})
	{[finding.rule, finding.effect] | some finding in layers.findings} == {[concat(".", ["policy", state]), effect]} with input as given
	t.records(layers.updates, concat("-", ["policy", state]))[0].reason == "policy.json:3" with input as given
}

_broken := {"name": "project", "path": "/p/.skillgate", "state": "invalid", "error": "policy.json:1"}

_effects(findings) := {finding.effect | some finding in findings}

_write(path, real) := {"seq": 1, "op": "write", "path": path, "real": real}

_policy := _write("/p/.skillgate/policy.json", "/p/.skillgate/policy.json")

test_commands_under_a_broken_policy[command] if {
	some command, effect in {
		"skillgate check": "warn",
		"skillgate --help": "warn",
		"skillgate audit verify": "warn",
		"skillgate off": "ask",
		"skillgate audit prune": "deny",
		"skillgate run make": "deny",
		"skillgate test --export out": "deny",
		"echo": "deny",
	}
	_effects(layers.findings) == {effect} with input as t.before(command, {"layers": [_broken]})
}

test_a_command_that_repairs[command] if {
	some command, effect in {"git restore x": "ask", "git show x": "ask", "tee x": "ask", "make": "deny"}
	_effects(layers.findings) == {effect} with input as t.before(command, {"layers": [_broken], "writes": [_policy]})
}

_edit(broken, file) := t.event("tool.before", {"tool": {"kind": "write"}, "layers": broken, "writes": [file]})

test_a_write_under_a_broken_policy[real] if {
	some real, effect in {"/p/.skillgate/policy.json": "ask", "/dotfiles/policy.json": "ask", "/home/.bashrc": "deny"}
	_effects(layers.findings) == {effect} with input as _edit([_broken], _write(_policy.path, real))
}

test_the_off_file_is_a_switch if {
	touches := t.fact({"kind": "guarded"}, {"touches": [{"write": 0, "kind": "off"}]})
	given := object.union(_edit([_broken], _write("/s/off", "/s/off")), {"facts": [touches]})
	_effects(layers.findings) == {"ask"} with input as given
	layers.needs == {touches.need} with input as given
}

test_no_write_passes_a_layer_that_may_be_locked[name] if {
	some name, layer in {
		"system": object.union(_broken, {"name": "system"}),
		"embedded": {"name": "user", "state": "invalid", "error": "policy.json:1"},
	}
	given := _edit([layer, _broken], _policy)
	_effects(layers.findings) == {"deny"} with input as given
	t.says(layers.findings, "Whoever keeps") with input as given
}
