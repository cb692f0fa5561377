package judge

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/router"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

const (
	maxWhyCharacters   = 120
	maxErrorCharacters = 200
	// quoteBytes is the shortest run of the prompt that counts as a quotation.
	quoteBytes = 20
)

// Verdict is a reply, read. It goes to the ledger, so it holds no run of the prompt's text.
type Verdict struct {
	// Failure says why the reply is of no use.
	Failure string `json:"failure,omitempty"`
	Unsure  bool   `json:"unsure,omitempty"`
	Picks   []Pick `json:"picks"`
	// Unknown counts the names that were not on offer.
	Unknown int  `json:"unknown"`
	Call    Call `json:"call"`
}

// Pick is a skill that the model chose.
type Pick struct {
	Name       string  `json:"name"`
	Why        string  `json:"why,omitempty"`
	Confidence float64 `json:"confidence,omitempty"`
}

// Call is how the model call went: its reply, with the text's length in place of the text.
type Call struct {
	event.JudgeReply
	TextLen int `json:"textLen"`
}

// Read makes sense of the reply to a request about a prompt and a pool.
func Read(reply event.JudgeReply, prompt string, pool []catalog.Skill) Verdict {
	verdict := Verdict{Picks: []Pick{}, Call: Call{reply, len(reply.Text)}}
	verdict.Call.Text, verdict.Call.Error = "", unquoting(reply.Error, prompt, maxErrorCharacters)
	verdict.Call.Finish = unquoting(reply.Finish, prompt, maxWhyCharacters)
	switch {
	case reply.TimedOut:
		verdict.Failure = "judge-timeout"
	case reply.Error != "" || len(reply.Text) > MaxReplyBytes:
		verdict.Failure = "judge-error"
	default:
		verdict.Failure = verdict.parse(reply.Text, prompt, pool)
	}
	return verdict
}

func (v *Verdict) parse(text, prompt string, pool []catalog.Skill) (failure string) {
	if _, answer, thought := strings.Cut(text, "</think>"); thought {
		text = answer
	}
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	if start < 0 || end < start {
		return "no-json-object"
	}
	var answer struct{ Skills, Unsure json.RawMessage }
	if json.Unmarshal([]byte(text[start:end+1]), &answer) != nil {
		return "json-parse-failed"
	}
	v.Unsure = string(answer.Unsure) == "true"
	if v.Unsure {
		return ""
	}
	var entries []json.RawMessage
	if json.Unmarshal(answer.Skills, &entries) != nil || entries == nil {
		return "no-skills-array"
	}
	for _, entry := range entries {
		v.add(entry, prompt, pool)
	}
	switch {
	case len(v.Picks) > 0 || len(entries) == 0:
		return ""
	case v.Unknown > 0:
		return "all-unknown"
	}
	return "no-valid-skill"
}

func (v *Verdict) add(entry json.RawMessage, prompt string, pool []catalog.Skill) {
	var pick Pick
	if json.Unmarshal(entry, &pick.Name) != nil {
		_ = json.Unmarshal(entry, &pick) // A field of the wrong type stays empty.
	}
	at := slices.IndexFunc(pool, func(skill catalog.Skill) bool { return strings.EqualFold(skill.Name, strings.TrimSpace(pick.Name)) })
	switch {
	case pick.Name == "":
	case at < 0:
		v.Unknown++
	case !slices.ContainsFunc(v.Picks, func(earlier Pick) bool { return earlier.Name == pool[at].Name }):
		if pick.Confidence < 0 || pick.Confidence > 1 {
			pick.Confidence = 0
		}
		v.Picks = append(v.Picks, Pick{pool[at].Name, unquoting(pick.Why, prompt, maxWhyCharacters), pick.Confidence})
	}
}

// unquoting gives a text as one short line, or "" if that repeats a run of the prompt.
func unquoting(text, prompt string, characters int) string {
	if text == "" {
		return ""
	}
	line := router.OneLine(text, characters)
	said, asked := strings.ToLower(line), strings.ToLower(router.OneLine(prompt, len(prompt)))
	run := max(min(quoteBytes, len(asked)), 1)
	for i := 0; i+run <= len(said); i++ {
		if strings.Contains(asked, said[i:i+run]) {
			return ""
		}
	}
	return line
}
