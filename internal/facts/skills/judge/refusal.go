package judge

import (
	"bytes"
	"fmt"
	"net/http"
)

const (
	tokenLimit      = "max_completion_tokens"
	olderTokenLimit = "max_tokens"
)

// refusal is an answer that is not a success. Its body may repeat the prompt or the key, so none of its text is kept.
type refusal struct {
	status int
	// parameter is the limit of tokens, if the body objects to that.
	parameter string
}

func refusalOf(status int, body []byte) refusal {
	if status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
		return refusal{status: status}
	}
	for _, parameter := range []string{tokenLimit, olderTokenLimit} {
		if bytes.Contains(body, []byte(parameter)) {
			return refusal{status, parameter}
		}
	}
	return refusal{status: status}
}

func (r refusal) Error() string {
	text := fmt.Sprintf("the endpoint answered with HTTP status %d", r.status)
	switch {
	case r.parameter != "":
		return text + ", and objects to " + r.parameter + " (SKILLGATE_JUDGE_MAX_TOKENS)"
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return text + ", so it does not accept SKILLGATE_JUDGE_KEY"
	case r.status == http.StatusNotFound:
		return text + ", so SKILLGATE_JUDGE_URL, SKILLGATE_JUDGE_API or SKILLGATE_JUDGE_MODEL is wrong"
	}
	return text
}
