package skillgate.rules.freeze

import data.skillgate.lib.facts
import data.skillgate.lib.finding

# Only the runtime knows its release calendar.
freeze := facts.host("freeze", {"stage": "production"})

needs contains freeze if {
	input.event == "tool.before"
	input.tool.name == "deploy"
}

findings contains finding.deny("release.freeze", reason, "Tell the user, and deploy after the freeze.") if {
	reason := sprintf("Production is frozen: %s.", [facts.value(freeze).reason])
}
