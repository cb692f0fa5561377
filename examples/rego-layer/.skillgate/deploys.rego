# METADATA
# description: Each apply needs a plan of its own. The data gives each environment its limit and its check.
package skillgate.rules.deploys

import data.skillgate.lib.evidence
import data.skillgate.lib.facts
import data.skillgate.lib.finding

context contains "Run `sh deploy.sh plan ENVIRONMENT` before each apply."

findings contains finding.deny("deploys.plan", reason, fix) if {
	some step in _steps.apply
	not input.evidence.session.planned[step.environment]
	reason := $"There is no new plan for {step.environment}."
	fix := $"Run `sh deploy.sh plan {step.environment}`, and read it."
}

findings contains finding.new("deploys.limit", "ask", reason, "Let the user decide.") if {
	some step in _steps.apply
	input.evidence.session.applies[step.environment] >= data.environments[step.environment].maxApplies
	reason := $"This session has used up its applies to {step.environment}."
}

findings contains finding.deny("deploys.check", proof.reason, proof.fix) if {
	some need in needs
	proof := facts.value(need)
	not proof.passed
}

needs contains facts.proof_for(data.environments[step.environment].check, step.call) if some step in _steps.apply

# A result has no `shell`, so the call carries a note to it.
updates contains evidence.put("call", "plans", step.environment, true) if some step in _steps.plan

updates contains evidence.put("session", "planned", environment, true) if {
	evidence.succeeded
	some environment, _ in input.evidence.call.plans
}

updates contains evidence.on_pass(evidence.drop("session", "planned", step.environment)) if some step in _steps.apply

updates contains evidence.on_pass(evidence.add("session", "applies", step.environment, 1)) if some step in _steps.apply

_steps[verb] contains {"environment": environment, "call": call} if {
	some call in input.shell.calls
	words := array.concat([call.program], call.args)
	some i, word in words
	endswith(word, "deploy.sh")
	[verb, environment] := array.slice(words, i + 1, i + 3)
}
