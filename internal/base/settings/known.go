package settings

// Variable describes an environment variable for the manual. Meaning continues a sentence that starts with Name.
type Variable struct{ Name, Default, Meaning string }

// Topic is a group of variables, with the page of the manual that explains them.
type Topic struct {
	Title, Page string
	Variables   []Variable
}

// Known lists every variable of skillgate's that a user may set. A test compares it with the names in the code.
func Known() []Topic {
	return []Topic{
		{"General", "concepts.md", []Variable{
			{"SKILLGATE", "true", "switches all gates on or off."},
			{"SKILLGATE_HOME", "~/.local/state/skillgate", "names the folder of the store. The default follows `XDG_STATE_HOME`."},
			{"SKILLGATE_POLICY", "", "names a file or folder to use as the project layer."},
			{"SKILLGATE_DEADLINE_MS", "15000", "limits the time for a decision. Keep it below the hook's timeout of 30 s."},
			{"SKILLGATE_WITNESS", "true", "lets the witness observe how checks end."},
			{"SKILLGATE_RESIDENT", "true", "keeps an engine running between hook calls."},
			{"SKILLGATE_IDLE", "30m", "ends that engine after this time without a call."},
			{"SKILLGATE_RETENTION_DAYS", "90", "limits the age of the ledger's rows. With 0, or anything but a number, all are kept."},
			{"SKILLGATE_SKILL_GATE", "true", "switches the rule `format.skill` on or off."},
			{"SKILLGATE_SKILL_GATE_MAX_DENY", "3", "makes that rule give up after so many denials for one skill."},
		}},
		{"Teams and servers", "operations.md", []Variable{
			{"SKILLGATE_BUNDLE_TOKEN", "", "is the bearer token that `bundle pull` sends."},
			{"SKILLGATE_COPY", "", "is the default for `--copy`."},
			{"SKILLGATE_STORE", "", "names a PostgreSQL database, by its URL, to use as the store."},
			{"SKILLGATE_TOKEN", "", "is the bearer token that the HTTP API requires."},
		}},
		{"The router", "router.md", []Variable{
			{"SKILLGATE_TOPK", "3", "limits how many skills are suggested. With 0 the router is off."},
			{"SKILLGATE_MIN_SCORE", "0.75", "is the score that a suggestion needs."},
			{"SKILLGATE_SUPPRESS_AFTER", "2", "limits how often a session is shown one skill."},
			{"SKILLGATE_INCLUDE_LOADED", "false", "suggests skills that are loaded already."},
			{"SKILLGATE_CATALOG_FALLBACK", "true", "lists all skills if the host has shown the model none."},
			{"SKILLGATE_CATALOG_DESC_MAX", "200", "limits the characters of a description for the judge, and up to 160 in that list."},
			{"SKILLGATE_JUDGE", "true", "lets a model, the judge, choose the skills where one is available."},
			{"SKILLGATE_JUDGE_URL", "", "is the base URL of the judge's API. With a key it must be https or local."},
			{"SKILLGATE_JUDGE_API", "openai", "is `openai` for chat completions, or `anthropic` for messages."},
			{"SKILLGATE_JUDGE_MODEL", "", "names the judge's model."},
			{"SKILLGATE_JUDGE_KEY", "", "is the API key."},
			{"SKILLGATE_JUDGE_TIMEOUT_MS", "8000", "limits the wait for the judge. The least is 500."},
			{"SKILLGATE_JUDGE_MAX_TOKENS", "1200", "limits the judge's reply. The least is 64."},
			{"SKILLGATE_JUDGE_ROUTE", "", "picks the judge in DeepSeek Harness, as `provider/model`."},
		}},
		{"The answer gate", "answers.md", []Variable{
			{"SKILLGATE_ANSWER_GATE", "off", "is `off`, `warn` or `block`."},
			{"SKILLGATE_ANSWER_GATE_MAX_NUMBERS", "8192", "limits how many numbers are remembered. The most is 65536."},
			{"SKILLGATE_ANSWER_GATE_MAX_RESULTS", "1000", "limits how many results are remembered. The most is 10000."},
			{"SKILLGATE_ANSWER_GATE_MAX_RESULT_CHARS", "4194304", "lowers how many characters of one result are read."},
			{"SKILLGATE_ANSWER_GATE_MAX_CHARS", "1073741824", "limits the characters of all remembered results. You can set at most 4194304."},
		}},
		{"The DeepSeek Harness plugin's logs", "migrating-from-dsh-plugin.md", []Variable{
			{"SKILLGATE_TRACE", "", "names the file for the trace. An empty value or 0 switches it off."},
			{"SKILLGATE_COMPLIANCE_TRACE", "", "names the file for the compliance log."},
		}},
	}
}
