# METADATA
# description: The rules gate clears an agent's push for git's pre-push hook. This ends the clearance when the call has ended.
package skillgate.gates.prepush

import data.skillgate.lib.evidence

updates contains object.union(evidence.drop("shared", "", ""), {"doc": doc}) if {
	evidence.ended
	some doc, _ in input.evidence.call.cleared
}
