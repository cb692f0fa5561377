package hosts

import "github.com/skillgate-dev/skillgate/internal/model/event"

// HookAnswer is what a command hook prints. Codex lets a call run if the answer has any key besides these.
type HookAnswer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// SystemMessage is shown to the user only.
	SystemMessage string    `json:"systemMessage,omitempty"`
	Specific      *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Hook       string `json:"hookEventName"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

// Reply prints the answer, or nothing for an empty one.
func (a HookAnswer) Reply() Reply {
	if a == (HookAnswer{}) {
		return Reply{}
	}
	return JSONReply(a)
}

// Remark is the answer that stops nothing: objections go to the user, and to the model if the hook takes context.
func Remark(hook string, takesContext bool, decision event.Decision) HookAnswer {
	a := HookAnswer{SystemMessage: objections(decision, takesContext)}
	if text := ForModel(decision); text != "" && takesContext {
		a.Specific = &specific{Hook: hook, Context: text}
	}
	return a
}

var takesContext = map[string]bool{
	"SessionStart": true, "UserPromptSubmit": true, "PreToolUse": true, "PostToolUse": true, "PostToolUseFailure": true, "SubagentStart": true,
}

// ClaudeStyleReply answers a hook of Claude Code or Codex. It never says "allow": Claude Code would skip its own permission prompt.
func ClaudeStyleReply(hook string, decision event.Decision) Reply {
	switch stops := decision.Effect.Stops(); {
	case stops && hook == "PreToolUse":
		return HookAnswer{Specific: &specific{Hook: hook, Permission: string(decision.Effect), Reason: ForModel(decision)}}.Reply()
	case stops && (hook == "Stop" || hook == "SubagentStop"):
		return HookAnswer{Decision: "block", Reason: ForModel(decision)}.Reply()
	}
	return Remark(hook, takesContext[hook], decision).Reply()
}
