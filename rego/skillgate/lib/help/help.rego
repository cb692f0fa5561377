# METADATA
# description: Knows the programs whose help must be read before they are used.
package skillgate.lib.help

import data.skillgate.lib.rows

# METADATA
# description: The line's calls of such programs, each with its row.
calls contains {"call": call, "row": row, "program": lower(call.program)} if {
	input.shell
	some row in rows.in_force(data.skillgate.lib.help.table, "help")
	some program in row.programs
	some call in input.shell.calls
	lower(call.program) == lower(program)
}

# METADATA
# description: True for a call that only asks for the program's help.
asks_for_help(call) if call.args in {["--help"], ["-h"], ["-help"], ["-?"]}

# METADATA
# description: True for a call that does no work.
# scope: document
only_asks(call) if asks_for_help(call)

only_asks(call) if call.args in {["--version"], ["-version"]}

# METADATA
# description: True when the whole line is one call that does no work.
lone_question if {
	count(input.shell.calls) == 1
	some use in calls
	only_asks(use.call)
}
