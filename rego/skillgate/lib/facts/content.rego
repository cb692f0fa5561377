package skillgate.lib.facts

# These needs are for a layer's own Rego. Their answers say whether and where something is, and never hold the text itself.

# METADATA
# description: The need for whether an RE2 pattern matches in the agent's final answer. It is missing at any other event.
answer_matches(pattern) := {"kind": "answer.match", "pattern": pattern}

# METADATA
# description: The need for whether a check of this layer's policy has `passed` on the work tree; if not, a `reason` and a `fix`.
proof(check) := {"kind": "proof", "layer": _layer, "check": check}

# METADATA
# description: The same for one of `input.shell.calls`, such as a push, which is judged by what it sends.
proof_for(check, call) := object.union(proof(check), {"call": object.get(call, "seq", 0)})

# METADATA
# description: A need with its value, for a test's `input.facts`.
given(need, answer) := {"need": need, "value": answer}

# A test's input may have no layer.
default _layer := "project"

_layer := input.layer.name
