package skillgate.gates.candidates

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding
import data.skillgate.lib.host
import data.skillgate.lib.reads

needs contains _references_need(skill, target) if {
	some skill in _routed
	some target in _targets
}

needs contains need if {
	some path, _ in _required
	some need in reads.needs_for(path)
}

findings contains finding.deny("artifact.read", reason, fix) if {
	some path, names in _required
	not reads.done(path)
	not reads.absent(path)
	not facts.error(facts.file(path))
	reason := sprintf("The skill `%s` was suggested for this request. Its %s is about what this call writes, and has not been read.", [min(names), path])
	fix := sprintf("%s, then send this call again.", [host.read_file(path)])
}

_routed := input.evidence.agent.routed if input.policy.artifact.resourceRouting.enabled

_targets contains file.path if {
	some file in input.writes
	file.rel
	file.op == "write"
}

_targets contains file.path if {
	some file in input.managed.action.files
	file.role == "output"
}

_references_need(skill, target) := {"kind": "references", "dir": skill.dir, "target": target}

# The skills that require each file.
_required[concat("/", [skill.dir, file.path])] contains name if {
	some name, skill in _routed
	some target in _targets
	some file in facts.value(_references_need(skill, target))
	_bears_on(file)
}

# Without a reference to read first, the skill's own text stands in. Loading the skill shows that text too.
_required[concat("/", [skill.dir, "SKILL.md"])] contains name if {
	_routed
	count(_targets) > 0
	some name, skill in _routed
	not skill.hasReferences
	not evidence.skill_loaded(name)
}

_bears_on(file) if file.extension

_bears_on(file) if file.score >= input.policy.artifact.resourceRouting.artifactMinScore
