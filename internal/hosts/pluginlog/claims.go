package pluginlog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// claimRow is a line of the file that artifact.claimGate.ledger names.
type claimRow struct {
	T       string `json:"t"`
	Session string `json:"session"`
	Tool    string `json:"tool"`
	Target  string `json:"target"`
	Claim   string `json:"claim"`
	Counter string `json:"counter"`
	Check   string `json:"check"`
	Verdict string `json:"verdict"`
}

// Claims appends a call's claim records, which are already redacted, to their ledger files.
// As in the plugin, a file that cannot be written stops nothing: the decision's own row has the record.
func Claims(_ context.Context, request *core.Request, outcome *core.Outcome) {
	if request.Event.Tool == nil || (request.Event.Event == event.ToolBefore && outcome.Decision.Effect.Stops()) {
		return
	}
	for _, raw := range outcome.Records {
		var record struct {
			claimRow
			Stage, Layer, Ledger string
		}
		if !bytes.Contains(raw, []byte(`"ledger"`)) || json.Unmarshal(raw, &record) != nil || record.Stage != "claim" || record.Ledger == "" {
			continue
		}
		row, in := record.claimRow, outcome.Input
		row.T, row.Session, row.Tool = request.Event.Time.UTC().Format(time.RFC3339Nano), in.Session, request.Event.Tool.Name
		file := paths.Real(paths.Expand(in.Root, in.Home, record.Ledger))
		within := paths.Dir(file)
		if record.Layer == policy.Project {
			within = in.Root
		}
		_ = appendClaim(within, file, row)
	}
}

// appendClaim writes only below the folder within, and only to a file that is new or a ledger already:
// a cloned policy must not make it add lines to a script or a git hook.
func appendClaim(within, file string, row claimRow) error {
	rel, inside := paths.Rel(within, file)
	if !inside || slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git") {
		return fmt.Errorf("%s is outside the project", file)
	}
	root, err := os.OpenRoot(within)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(rel); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", file)
	}
	if err := root.MkdirAll(path.Dir(rel), 0o750); err != nil {
		return err
	}
	ledger, err := root.OpenFile(rel, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	const opening = `{"t":`
	start, err := io.ReadAll(io.LimitReader(ledger, int64(len(opening))))
	if err == nil && (len(start) == 0 || string(start) == opening) {
		encoded, _ := json.Marshal(row) // Texts always encode.
		_, err = ledger.Write(append(encoded, '\n'))
	}
	return errors.Join(err, ledger.Close())
}
