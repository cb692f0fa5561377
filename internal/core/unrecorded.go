package core

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// A switch, and what passes a lock, must be on the record even if the store fails. Such a row waits in a file until it works.

const unrecordedSuffix = ".json"

// unrecordedFolder is "" without a state folder.
func unrecordedFolder(environment Environment) string {
	if dir := environment.Variables.StateDir(); dir != "" {
		return filepath.Join(dir, "unrecorded")
	}
	return ""
}

// keepForLater reports whether the row is safe. The files' names sort by time.
func keepForLater(request *Request, row *store.Row) bool {
	folder := unrecordedFolder(request.Environment)
	if folder == "" || os.MkdirAll(folder, 0o700) != nil {
		return false
	}
	name := time.UnixMilli(row.Time).UTC().Format("20060102T150405.000-") + store.Digest([]byte(row.ID))[:16] + unrecordedSuffix
	return textfile.Replace(filepath.Join(folder, name), mustEncode(row), 0o600) == nil
}

// recordLate takes only a short while. A later event takes up the rest.
func (e *Engine) recordLate(ctx context.Context, request *Request, outcome *Outcome) {
	name := request.Event.Event
	if outcome.Failure != nil || (name != event.SessionStart && name != event.Prompt && request.Control == nil) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	e.RecordWaiting(ctx, request.Environment)
}

// RecordWaiting moves the rows that wait in files into the ledger.
func (e *Engine) RecordWaiting(ctx context.Context, environment Environment) {
	folder := unrecordedFolder(environment)
	entries, _ := os.ReadDir(folder) // There is usually no such folder.
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		if strings.HasSuffix(file, unrecordedSuffix) && ctx.Err() == nil && e.recordFile(ctx, file) {
			_ = os.Remove(file) // If it stays, its id is found in the ledger next time.
		}
	}
}

func (e *Engine) recordFile(ctx context.Context, file string) bool {
	var row store.Row
	content, err := textfile.ReadBytes(file, 2*event.MaxBytes)
	if err != nil || json.Unmarshal(content, &row) != nil || row.ID == "" {
		return false
	}
	if e.store.Commit(ctx, store.Commit{Row: &row, Version: store.AnyVersion}) == nil {
		return true
	}
	present, _ := e.store.Row(ctx, row.ID)
	return present != nil
}
