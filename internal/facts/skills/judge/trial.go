package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
)

// Try asks the user's endpoint about a made-up prompt and skill. It gives the model's name, or "" if no judge is configured.
func Try(ctx context.Context, variables settings.Variables) (string, error) {
	e := endpointOf(variables)
	if IsOff(variables) || e.url+e.model == "" {
		return "", nil
	}
	const prompt = "Merge these two PDF files."
	pool := []catalog.Skill{{Name: "pdf", Description: "Merge and split PDF files."}}
	request := NewRequest(prompt, pool, 1, len(pool[0].Description), variables)
	verdict := Read(e.ask(ctx, request), prompt, pool)
	switch call := verdict.Call; {
	case verdict.Failure == "":
		return e.model, nil
	case call.TimedOut:
		return "", fmt.Errorf("no answer came within the %d ms of SKILLGATE_JUDGE_TIMEOUT_MS", request.TimeoutMs)
	case call.Error != "":
		return "", errors.New(call.Error)
	case call.Finish == "length" || call.Finish == "max_tokens":
		return "", fmt.Errorf("the model used up the %d tokens of SKILLGATE_JUDGE_MAX_TOKENS", request.MaxTokens)
	}
	return "", fmt.Errorf("the model's answer is not the JSON that it was asked for (%s)", verdict.Failure)
}
