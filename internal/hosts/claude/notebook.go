package claude

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// cellEdit is the input of NotebookEdit. Mode is "replace" (the default), "insert" or "delete".
type cellEdit struct {
	Notebook string `json:"notebook_path"`
	Cell     string `json:"cell_id"`
	Source   string `json:"new_source"`
	Mode     string `json:"edit_mode"`
}

// change words the edit in the cell's own lines. The file holds them as JSON strings, so the gates judge the edit by its text.
func (c cellEdit) change(cwd string) event.Change {
	change := event.Change{Path: c.Notebook, New: new(c.Source + "\n")}
	if c.Mode == "delete" {
		change.New = new("")
	}
	if c.Mode == "insert" {
		return change
	}
	if present := cellSource(paths.Join(cwd, c.Notebook), c.Cell); present != "" {
		change.Old = new(present + "\n")
	}
	return change
}

// cellSource finds a cell by its id, or by its place as "cell-N"; "" if it cannot.
func cellSource(file, id string) string {
	var notebook struct {
		Cells []struct {
			ID string
			// Source is a text, or a list of its lines.
			Source json.RawMessage
		}
	}
	content, _ := textfile.Read(file, event.MaxBytes) // Without it, every line of the new text counts as added.
	_ = json.Unmarshal([]byte(content), &notebook)
	var source json.RawMessage
	for i, cell := range notebook.Cells {
		if cell.ID == id || (source == nil && id == "cell-"+strconv.Itoa(i)) {
			source = cell.Source
		}
	}
	var lines []string
	if json.Unmarshal(source, &lines) == nil {
		return strings.Join(lines, "")
	}
	var text string
	_ = json.Unmarshal(source, &text)
	return text
}
