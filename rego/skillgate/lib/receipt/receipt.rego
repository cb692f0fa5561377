# METADATA
# description: Builds the receipt of a tracked call, with the fields of the DeepSeek Harness plugin's compliance-result row.
package skillgate.lib.receipt

import data.skillgate.lib.evidence
import data.skillgate.lib.facts

# METADATA
# description: The need that a gate must add before it calls `result`.
summary := {"kind": "output.summary"}

# METADATA
# description: The update that records a receipt; `fields` replace the defaults.
result(fields) := evidence.record("compliance-result", object.union(
	{
		"commandSha256": input.tool.digest,
		"policySha256": object.get(input.policies, ["project", "sha256"], "no-policy"),
		"accepted": true,
		"toolSuccess": object.get(input.result, "ok", false),
		"evidence": false,
		"receiptComplete": false,
		"receiptError": null,
		"generatedAt": time.format([input.time * 1000000, "UTC", "2006-01-02T15:04:05.000Z"]),
		"sources": [],
		"artifacts": [],
		"outputExcerpt": facts.value(summary).excerpt,
		"outputSha256": facts.value(summary).sha256,
		"outputHashScope": "first-65536-text-characters",
	},
	fields,
))
