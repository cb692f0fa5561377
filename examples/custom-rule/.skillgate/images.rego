# METADATA
# description: Container images must be pinned to a version.
package skillgate.rules.images

import data.skillgate.lib.finding

findings contains finding.deny("images.latest", reason, "Name a version instead, as in app:1.4.2.") if {
	some call in input.shell.calls
	call.program in {"docker", "podman"}
	some image in call.args
	endswith(image, ":latest")
	reason := sprintf("%s may be another image tomorrow.", [image])
}
