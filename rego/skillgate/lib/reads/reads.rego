# METADATA
# description: Says whether this agent has read a file whole, at its present content.
package skillgate.lib.reads

import data.skillgate.lib.facts

# METADATA
# description: The needs to add before asking `done` or `absent`. They take two rounds. A relative path is in the root.
needs_for(path) := {facts.file(path)} | {note(real) | real := facts.value(facts.file(path)).real}

# METADATA
# description: The need for the evidence on the file at a real path.
note(real) := facts.document("agent", concat("", ["read/", real]))

# METADATA
# description: True when the agent has read the file as it is now, and the text has reached the model.
done(path) if {
	file := facts.value(facts.file(path))
	facts.value(note(file.real)).read.sha256 == file.sha256
	not input.evidence.agent.unseen[concat("", ["read:", file.real])]
}

# METADATA
# description: True when there is no such file.
absent(path) if facts.missing(facts.file(path))
