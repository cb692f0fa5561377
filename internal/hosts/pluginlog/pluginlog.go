// Package pluginlog writes the two NDJSON logs, and the claims file, of the DeepSeek Harness plugin that skillgate replaces.
// They are a view for the tools that read them; the ledger is the record.
package pluginlog

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/redact"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// formatVersion is the plugin's last.
const formatVersion = 33

// log is the path of a log; "" if it is not written.
type log string

// logs gives the default paths only to the plugin's own host.
func logs(host string, variables settings.Variables, cwd string) (trace, audit log) {
	place := func(path, standard string) log {
		switch {
		case path == "" && host == "dsh":
			return log(variables.InHome(standard))
		case path == "" || filepath.IsAbs(path):
			return log(path)
		}
		return log(filepath.Join(cwd, path))
	}
	if name, path := variables.Lookup("SKILLGATE_TRACE"); name == "" || (path != "" && path != "0") {
		trace = place(path, ".dsh/skill-gate-trace.ndjson")
	}
	return trace, place(variables.Get("SKILLGATE_COMPLIANCE_TRACE"), ".dsh/skill-gate-compliance.ndjson")
}

// Harness holds the fields of the trace that only DeepSeek Harness can give. No gate goes by them.
type Harness struct {
	PID             int  `json:"pid"`
	Step            int  `json:"step"`
	CatalogComplete bool `json:"catalogComplete"`
}

type harnessKey struct{}

// Into gives those fields to the rows of the decisions under a context.
func (h Harness) Into(ctx context.Context) context.Context {
	return context.WithValue(ctx, harnessKey{}, h)
}

// Logs adds a decision's rows to the two logs.
func Logs(ctx context.Context, request *core.Request, outcome *core.Outcome) {
	trace, audit := logs(request.Environment.Host, request.Environment.Variables, outcome.Input.Root)
	if trace == "" && audit == "" {
		return
	}
	redactor := core.SecretsOf(outcome.Input)
	harness, _ := ctx.Value(harnessKey{}).(Harness)
	traced, audited := rowsOf(ctx, outcome, harness)
	if outcome.Input.Event == event.SessionStart {
		traced = append([]row{applyRow(outcome.Input, request.Environment.Variables, trace, harness)}, traced...)
	}
	trace.append(traced, request.Event.Time, redactor)
	audit.append(audited, request.Event.Time, redactor)
}

// Trace adds rows that come from no decision, such as those of an evaluation.
func Trace(host string, variables settings.Variables, cwd string, records []json.RawMessage) {
	trace, _ := logs(host, variables, cwd)
	trace.append(decode(records), time.Now(), &redact.Redactor{})
}

// append ignores errors, as the plugin does. One write keeps the rows of several processes whole.
func (l log) append(rows []row, now time.Time, redactor *redact.Redactor) {
	if l == "" || len(rows) == 0 {
		return
	}
	var lines []byte
	for _, r := range rows {
		r.set("t", now.UTC().Format("2006-01-02T15:04:05.000Z"))
		r.set("v", formatVersion)
		encoded, _ := json.Marshal(r) // Its values are JSON already.
		encoded, _ = redactor.JSON(encoded)
		lines = append(append(lines, encoded...), '\n')
	}
	file, err := os.OpenFile(string(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	// A pipe that nobody drains must not hold up the reply.
	_ = file.SetWriteDeadline(time.Now().Add(time.Second))
	_, _ = file.Write(lines)
}
