# METADATA
# description: Says whether the user has switched the gates off.
package skillgate.lib.switches

# METADATA
# description: The file or variable that switched the gates off, or "session"; undefined while they are on.
off := switch if {
	switch := input.settings.off
} else := "session" if {
	input.evidence.session.switches.off
}
