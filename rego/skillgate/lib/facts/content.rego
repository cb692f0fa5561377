package skillgate.lib.facts

# These needs are for a layer's own Rego. Their answers say whether and where something is, and never hold the text itself.
# Patterns are RE2. A `call` is one of `input.shell.calls`, or {} for the work tree as it is now.

# METADATA
# description: The need for whether an argument of the tool matches. A dot in its name steps into an object.
argument(name, pattern) := {"kind": "argument", "name": name, "pattern": pattern}

# METADATA
# description: The need for whether a line that the call adds to one of `input.writes` matches.
adds(file, pattern) := {"kind": "lines", "path": file.path, "adds": pattern}

# METADATA
# description: The need for whether a line that the call removes from one of `input.writes` matches.
removes(file, pattern) := {"kind": "lines", "path": file.path, "removes": pattern}

# METADATA
# description: |
#   The need for the `paths` in a call's change that pass a test, which may have `path` (globs), `op` (a list), `adds` and `removes`.
#   The change is what a commit records or a push sends, and otherwise what is uncommitted.
change(call, test) := object.union(_moment(call), {"kind": "change", "tests": {"fits": test}, "list": "fits"})

# METADATA
# description: |
#   The need for the `paths` that pass a test of the policy's `changes`, among those that changed since the user's last prompt.
#   It is missing at any event but an answer.
turn_change(name) := {"kind": "change.turn", "layer": _layer, "name": name}

# METADATA
# description: The need for the branches that a push goes to, or else the one that is checked out when the call runs.
branch(call) := object.union(_moment(call), {"kind": "branch"})

# METADATA
# description: The need for whether there is uncommitted work when the call runs. It is missing outside git.
dirty(call) := object.union(_moment(call), {"kind": "dirty"})

# METADATA
# description: The need for whether the agent's final answer matches. It is missing at any other event.
answer_matches(pattern) := {"kind": "answer.match", "pattern": pattern}

# METADATA
# description: The need for whether a check of this layer's policy has `passed` on the work tree; if not, a `reason` and a `fix`.
proof(check) := {"kind": "proof", "layer": _layer, "check": check}

# METADATA
# description: The same for a call, such as a push, which is judged by what it sends.
proof_for(check, call) := object.union(proof(check), {"call": object.get(call, "seq", 0)})

# METADATA
# description: True when the answer to one of these needs is yes.
# scope: document
holds(need) if value(need) == true

holds(need) if {
	some key in ["matches", "added", "removed", "passed"]
	value(need)[key]
}

holds(need) if value(need).paths[0]

holds(need) if value(need).count > 0

# METADATA
# description: True when only a run of the command would tell the answer, as after a `git pull` in the same line.
unknown(need) if {
	answer := value(need)
	some part in array.concat([answer], [found | some found in answer.branches])
	some key in ["unknown", "unforeseen"]
	part[key]
}

# METADATA
# description: The names in the answer to a `branch`.
branches(need) := {found.name | some found in value(need).branches}

# METADATA
# description: Where a need matched, in parentheses. In a finding's reason, the reply quotes the text there; the ledger does not.
cite(need) := concat("", [sprintf("(%s)", [place]) | some place in array.slice(_places(need), 0, 1)])

_places(need) := [place |
	answer := value(need)
	is_object(answer)
	some part in array.concat([answer], [like.passes.fits | some like in answer.files])
	some place in object.filter(part, ["at", "added", "removed"])
]

# METADATA
# description: A need with its value, for a test's `input.facts`.
given(need, answer) := {"need": need, "value": answer}

# A test's input may lack what these rules read.
default _layer := "project"

_layer := input.layer.name

_moment(call) := {"dir": dir, "call": object.get(call, "seq", 0)} if {
	dir := object.get(input, ["checkouts", _folder(call)], input.root)
} else := {"dir": ".", "call": object.get(call, "seq", 0)}

_folder(call) := call.cwd if {
	call.cwd != ""
} else := input.cwd
