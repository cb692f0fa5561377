package claude

import (
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

const noticeTag = "<task-notification>"

// promptEvents tells the user's words from the host's notices, each of which ends a background call.
func (p *payload) promptEvents() (events []event.Event) {
	prompt := p.Event(event.Prompt)
	prompt.Text = p.Prompt
	if prompt.Agent != nil {
		prompt.Source = event.SourceHost
	}
	if notices, is := strings.CutPrefix(strings.TrimSpace(p.Prompt), noticeTag); is {
		prompt.Source = event.SourceHost
		for notice := range strings.SplitSeq(notices, "</task-notification>") {
			// What follows <result> is a sub-agent's own text, and could imitate a notice.
			notice, _, isAgent := strings.Cut(notice, "<result>")
			if element(notice, "tool-use-id") != "" && element(notice, "status") != "" {
				events = append(events, p.ending(notice))
			}
			if isAgent {
				break
			}
		}
	}
	return append(events, prompt)
}

var exitCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`exit code (\d+)[^"]*$`) })

func (p *payload) ending(notice string) event.Event {
	e := p.Event(event.ToolAfter)
	e.Call, e.Tool, e.Result = element(notice, "tool-use-id"), &event.Tool{Kind: event.KindShell, Name: "Bash"}, &event.Result{}
	summary := element(notice, "summary")
	if strings.HasPrefix(summary, "Agent ") {
		e.Tool = &event.Tool{Kind: event.KindAgent, Name: "Agent"}
	} else {
		// The model is not shown this output.
		e.Result.Output, e.Result.Truncated = savedOutput(element(notice, "output-file")), true
	}
	switch code := exitCode().FindStringSubmatch(summary); element(notice, "status") {
	case "completed":
		e.Result.OK = new(code == nil || code[1] == "0")
	case "failed":
		e.Result.OK = new(false)
	}
	return e
}

func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	content, _, _ := strings.Cut(rest, "</"+name+">")
	return content
}

// savedOutput reads output that the host put into a file; "" if it cannot.
func savedOutput(path string) string {
	output, _ := textfile.Read(path, event.MaxBytes)
	return output
}
