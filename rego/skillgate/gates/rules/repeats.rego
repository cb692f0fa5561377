package skillgate.gates.rules

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# `atMost` with `"per": "content"` counts the calls with the same words since a file of the checkout last changed.
needs contains _whole_tree(demand.trigger) if some demand in _per_content

_unmet[demand.rule] contains _lack(demand.trigger, reason, {"advice": "Go by the result that you have, or change something first."}) if {
	some demand in _per_content
	object.get(_repeats(demand), _words_key(demand.trigger), 0) >= demand.require.atMost
	reason := sprintf("%s has already run with the same arguments, and no file has changed since.", [demand.trigger.what])
}

_unmet[demand.rule] contains _untold_lack(demand.trigger, _whole_tree(demand.trigger)) if some demand in _per_content

updates contains evidence.on_pass(evidence.put("session", "repeats", _count_key(demand.rule), counted)) if {
	some demand in _per_content
	now := {_words_key(other.trigger) | some other in _per_content; other.rule == demand.rule}
	counts := object.union(_repeats(demand), {key: runs | some key in now; runs := object.get(_repeats(demand), key, 0) + 1})
	counted := {"tree": facts.value(_whole_tree(demand.trigger)).digest, "counts": counts}
}

# A line that may first change a file runs the call on other content.
_per_content contains demand if {
	some demand in _demands
	demand.require.per == "content"
	demand.trigger.checkout != ""
	_writers_between({"bound": [{"source": "**", "regexp": "", "folder": "."}]}, 0, demand.trigger) == set()
}

_whole_tree(trigger) := {"kind": "tree", "dir": trigger.checkout, "globs": ["**"]}

_words_key(trigger) := evidence.key([object.get(trigger, ["call", field], trigger.what) | some field in ["cwd", "text"]])

_repeats(demand) := counted.counts if {
	counted := input.evidence.session.repeats[_count_key(demand.rule)]
	counted.tree == facts.value(_whole_tree(demand.trigger)).digest
} else := {}
