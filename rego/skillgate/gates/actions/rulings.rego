package skillgate.gates.actions

import data.skillgate.lib.facts
import data.skillgate.lib.finding

needs contains _quote(ruling) if some ruling in _action.rulings

findings contains finding.deny("action.ruling", _file_problem(ruling), _repin_fix(ruling)) if {
	some ruling in _action.rulings
	_differs(ruling)
}

findings contains finding.deny("action.ruling", reason, _ruling_fix) if {
	some ruling in _action.rulings
	not _differs(ruling)
	facts.answered(_quote(ruling))
	not facts.value(_quote(ruling))
	reason := sprintf("%s does not contain the ruling \"%s\".", [ruling.path, ruling.quote])
}

findings contains finding.deny("action.ruling", reason, _ruling_fix) if {
	some ruling in _action.rulings
	some fragment in ruling.required
	not regex.match(fragment.pattern, _action.command)
	reason := sprintf("The ruling \"%s\" in %s requires `%s`, which this command lacks.", [ruling.quote, ruling.path, fragment.text])
}

_quote(ruling) := {"kind": "quote", "path": ruling.path, "text": ruling.quote}

_ruling_fix := "Ask the user to bring the registered action and the ruling into line."
