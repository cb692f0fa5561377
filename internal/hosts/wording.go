package hosts

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// maxCharacters is what hosts pass to the model intact.
const maxCharacters = 9800

const objectionStart = "skillgate ["

// Objections words a decision's findings, the muted ones aside; "" if there are none. An ask is put to the user.
func Objections(decision event.Decision) string {
	return objections(decision, decision.Effect == event.Ask)
}

// objections tells a user that a fix, which is an order to the agent, is not addressed to them.
func objections(decision event.Decision, isForUser bool) string {
	var lines []string
	for _, finding := range decision.Findings {
		fix := finding.Fix
		if isForUser && fix != "" {
			fix = "Advice for the agent: " + fix
		}
		if finding.Effect != event.Allow {
			lines = append(lines, terminal.Line(strings.TrimSpace(objectionStart+finding.Rule+"]: "+finding.Reason+" "+fix)))
		}
	}
	return fit(strings.Join(lines, "\n"))
}

// ForModel is all that the model should learn of a decision.
func ForModel(decision event.Decision) string {
	return fit(Paragraphs(Objections(decision), decision.Context))
}

// WithoutAsk turns an ask into a denial, for a host whose hooks cannot put a question to the user.
func WithoutAsk(decision event.Decision) event.Decision {
	if decision.Effect == event.Ask {
		decision.Effect = event.Deny
		decision.Context = Paragraphs("This call needs the user's consent, and skillgate cannot ask for it here. "+
			"Ask the user to do it themselves, or to set the rule aside with `skillgate waive`.", decision.Context)
	}
	return decision
}

// IsObjection reports whether a text is one that Objections wrote.
func IsObjection(text string) bool { return strings.HasPrefix(text, objectionStart) }

// Paragraphs joins the texts that are not empty.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func fit(text string) string {
	if len(text) <= maxCharacters {
		return text
	}
	if characters := []rune(text); len(characters) > maxCharacters {
		return string(characters[:maxCharacters]) + "…"
	}
	return text
}

// JSONReply prints a value that always encodes.
func JSONReply(value any) Reply {
	encoded, err := json.Marshal(value)
	if err != nil {
		return Block("skillgate: " + err.Error())
	}
	return Reply{Stdout: string(encoded) + "\n"}
}
