package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
)

// The project has the file a, which holds "one two one", and the folder d.
var calls = []struct{ name, input, want string }{
	{"mcp__filesystem__write_file", `{"path": "b", "content": "x"}`, `write:b ="x"`},
	{"mcp_filesystem_write_file", `{"path": "a", "content": "x", "mode": "append"}`, `write:a ="one two onex"`},
	{"mcp__x__writeFile", `{"filePath": "~/b", "content": "eA==", "encoding": "base64"}`, `write:b`},
	{"mcp__x__write_files", `{"files": [{"path": "b", "content": "x"}]}`, `write:b ="x"`},
	{"mcp__notes__save", `{"path": "a", "text": "x"}`, `write:a ="x"`},
	{"mcp__filesystem__edit_file", `{"path": "a", "edits": [{"oldText": "one", "newText": "1"}, {"oldText": "two", "newText": ""}]}`, `write:a ="1  one"`},
	{"mcp__filesystem__edit_file", `{"path": "a", "edits": [{"oldText": " one  two", "newText": "1"}]}`, `write:a`},
	{"mcp__filesystem__edit_file", `{"path": "a", "edits": [], "dryRun": true}`, `read:a`},
	{"mcp__desktop-commander__edit_block", `{"file_path": "a", "old_string": "one", "new_string": "1", "expected_replacements": 2}`, `write:a ="1 two 1"`},
	{"mcp__serena__delete_lines", `{"relative_path": "a", "start_line": 1}`, `write:a`},
	{"mcp__x__str_replace_editor", `{"command": "view", "path": "a"}`, `read:a`},
	{"mcp__x__str_replace_editor", `{"command": "create", "path": "b", "file_text": "x"}`, `write:b ="x"`},
	{"mcp__filesystem__move_file", `{"source": "a", "destination": "d"}`, `move:a** write:d/a ="one two one"`},
	{"mcp__filesystem__copy_file", `{"source": "d", "destination": "e"}`, `read:d** write:e**`},
	{"mcp__filesystem__delete_file", `{"path": "d", "recursive": true}`, `delete:d**`},
	{"mcp__filesystem__create_directory", `{"path": "e"}`, `mkdir:e`},
	{"mcp__filesystem__read_multiple_files", `{"paths": ["a", "b"]}`, `read:a read:b`},
	{"mcp__browser__screenshot", `{"output_path": "b.png"}`, `write:b.png`},
	{"mcp__shell__run_command", `{"command": "git stash", "cwd": "d"}`, `git stash in d`},
	{"mcp__shell__shell_execute", `{"command": ["git", "commit", "-m", "a b"]}`, `git commit -m 'a b' in .`},
	{"mcp__x__exec", `{"command": "git", "args": ["stash"]}`, `git stash in .`},
	{"mcp__x__run_python", `{"code": "f()"}`, `pythonf() in .`},

	{"mcp__filesystem__list_directory", `{"path": "d"}`, ``},
	{"mcp__filesystem__get_file_info", `{"path": "a"}`, ``},
	{"mcp__filesystem__search_files", `{"path": "d", "pattern": "x"}`, ``},
	{"mcp__filesystem__read_file", `{"path": "https://example.com/a"}`, ``},
	{"mcp__hub__create_or_update_file", `{"owner": "o", "repo": "r", "path": "a", "content": "x"}`, ``},
	{"mcp__dropbox__delete_file", `{"path": "a"}`, ``},
	{"mcp__api__delete", `{"path": "/"}`, ``},
	{"mcp__ssh__exec", `{"command": "git stash"}`, ``},
	{"mcp__chat__send", `{"command": "git stash"}`, ``},
	{"mcp__filesystem__write_file", `["a"]`, ``},
	{"write_file", `{"path": "a", "content": "x"}`, ``},
}

func describe(call *mcp.Call) (parts []string) {
	if call == nil {
		return nil
	}
	if call.Tool.Kind == event.KindShell {
		return []string{call.Tool.Dialect + call.Tool.Command, "in", call.Dir}
	}
	for _, file := range slices.Concat(call.Reads, call.Writes) {
		parts = append(parts, string(file.Op)+":"+file.Path+map[bool]string{true: "**"}[file.Recursive])
	}
	for _, change := range call.Tool.Changes {
		if change.Content != nil {
			parts = append(parts, fmt.Sprintf("=%q", *change.Content))
		}
	}
	return parts
}

func TestWhatACallEvidentlyDoes(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	if os.Mkdir(root+"/d", 0o700) != nil || os.WriteFile(root+"/a", []byte("one two one"), 0o600) != nil {
		t.Fatal("the project cannot be written")
	}
	for _, c := range calls {
		call := mcp.Read(&event.Tool{Kind: event.KindOther, Name: c.name, Input: json.RawMessage(c.input)}, nil, root, root)
		if got := strings.NewReplacer(root+"/", "", root, ".").Replace(strings.Join(describe(call), " ")); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.name, c.input, got, c.want)
		}
	}
}
