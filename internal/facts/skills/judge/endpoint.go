package judge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// MaxReplyBytes limits what a model may send.
const MaxReplyBytes = 1 << 20

const (
	openAI    = "openai"
	anthropic = "anthropic"
)

// endpoint is a model API. Only the user's variables can name one.
type endpoint struct{ url, api, model, key string }

func endpointOf(v settings.Variables) endpoint {
	api := strings.ToLower(strings.TrimSpace(v["SKILLGATE_JUDGE_API"]))
	return endpoint{strings.TrimSpace(v["SKILLGATE_JUDGE_URL"]), cmp.Or(api, openAI), v["SKILLGATE_JUDGE_MODEL"], strings.TrimSpace(v["SKILLGATE_JUDGE_KEY"])}
}

// A redirect would take the prompt, and Anthropic's key header, to a place that the user did not name.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (e endpoint) ask(ctx context.Context, request Request) event.JudgeReply {
	start, limit := time.Now(), time.Duration(request.TimeoutMs)*time.Millisecond
	if deadline, has := ctx.Deadline(); has {
		// The decision must have time left to fall back.
		limit = min(limit, time.Until(deadline)*3/4)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, err := e.call(ctx, request, e.api == anthropic)
	refused, _ := errors.AsType[refusal](err)
	if e.api == openAI && refused.parameter == tokenLimit {
		// Some servers that imitate OpenAI's API know only the limit's older name, which OpenAI's own models refuse.
		reply, err = e.call(ctx, request, true)
	}
	if err != nil && ctx.Err() != nil {
		reply.TimedOut = true
	} else if err != nil {
		reply.Error = err.Error()
	}
	reply.Model, reply.Millis = e.model, time.Since(start).Milliseconds()
	return reply
}

func (e endpoint) call(ctx context.Context, request Request, olderLimit bool) (event.JudgeReply, error) {
	post, err := e.post(ctx, request, olderLimit)
	if err != nil {
		return event.JudgeReply{}, err
	}
	response, err := client.Do(post)
	if failed, is := errors.AsType[*url.Error](err); is {
		err = failed.Err // The URL may hold a key.
	}
	if err != nil {
		return event.JudgeReply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	if response.StatusCode != http.StatusOK {
		return event.JudgeReply{}, refusalOf(response.StatusCode, body)
	}
	if err != nil {
		return event.JudgeReply{}, fmt.Errorf("the answer broke off: %w", err)
	}
	return decodeResponse(body)
}

// address completes a base URL, as each API's own clients do.
func (e endpoint) address() (*url.URL, error) {
	address, err := url.Parse(e.url)
	switch {
	case err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return nil, errors.New("SKILLGATE_JUDGE_URL is not an http or https URL")
	case e.api != openAI && e.api != anthropic:
		return nil, errors.New("SKILLGATE_JUDGE_API is neither openai nor anthropic")
	case e.model == "":
		return nil, errors.New("SKILLGATE_JUDGE_MODEL is not set")
	case e.key != "" && address.Scheme == "http" && address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback():
		return nil, errors.New("SKILLGATE_JUDGE_URL must be https, to keep SKILLGATE_JUDGE_KEY secret")
	}
	path, method := strings.TrimRight(address.Path, "/"), "/chat/completions"
	if e.api == anthropic {
		method = "/messages"
	}
	path = strings.TrimSuffix(path, method)
	if path == "" || (e.api == anthropic && !strings.HasSuffix(path, "/v1")) {
		path += "/v1"
	}
	address.Path = path + method
	return address, nil
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// requestBody has no temperature, since current models of both APIs refuse one.
type requestBody struct {
	Model               string    `json:"model"`
	System              string    `json:"system,omitempty"`
	Messages            []message `json:"messages"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
}

func (e endpoint) post(ctx context.Context, request Request, olderLimit bool) (*http.Request, error) {
	address, err := e.address()
	if err != nil {
		return nil, err
	}
	body := requestBody{Model: e.model, Messages: []message{{"system", request.System}, {"user", request.User}}}
	if olderLimit {
		body.MaxTokens = request.MaxTokens
	} else {
		body.MaxCompletionTokens = request.MaxTokens
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if e.api == anthropic {
		body.System, body.Messages = request.System, body.Messages[1:]
		header.Set("Anthropic-Version", "2023-06-01")
		header.Set("X-Api-Key", e.key)
	} else if e.key != "" {
		header.Set("Authorization", "Bearer "+e.key)
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(encoded))
	if err == nil {
		post.Header = header
	}
	return post, err
}

// responseBody has the fields of both APIs.
type responseBody struct {
	Choices []struct {
		Message message
		Finish  string `json:"finish_reason"`
	}
	Content []struct{ Type, Text string }
	Stop    string `json:"stop_reason"`
	Usage   struct {
		Total  int `json:"total_tokens"`
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	}
}

func decodeResponse(encoded []byte) (event.JudgeReply, error) {
	var body responseBody
	if len(encoded) > MaxReplyBytes {
		return event.JudgeReply{}, fmt.Errorf("the answer is over %d bytes", MaxReplyBytes)
	}
	if json.Unmarshal(encoded, &body) != nil || (len(body.Choices) == 0 && body.Content == nil) {
		return event.JudgeReply{}, errors.New("the answer is not in the API's format")
	}
	reply := event.JudgeReply{Finish: body.Stop, Tokens: cmp.Or(body.Usage.Total, body.Usage.Input+body.Usage.Output)}
	if len(body.Choices) > 0 {
		reply.Text, reply.Finish = body.Choices[0].Message.Content, body.Choices[0].Finish
	}
	for _, block := range body.Content {
		if block.Type == "text" {
			reply.Text += block.Text
		}
	}
	return reply, nil
}
