package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// probe asks an installed hook about a harmless command, as its host would, and looks for the decision in the store.
func probe(ctx context.Context, w *workspace, s *store.Store, host hosts.Host, installed hosts.Installed) *hosts.Problem {
	fault := func(format string, args ...any) *hosts.Problem {
		_, inProject := paths.Rel(w.root, paths.Clean(installed.File))
		cure := "Put skillgate and skillgate-hook on the PATH. " + hosts.InitCure(host.Name(), !inProject)
		if installed.Managed {
			cure = hosts.ManagedCure(host.Name())
		}
		return &hosts.Problem{What: "The hook in " + installed.File + " " + fmt.Sprintf(format, args...) + ".", Cure: cure}
	}
	if len(installed.Command) == 0 {
		return fault("has a command that cannot be read")
	}
	program, err := exec.LookPath(installed.Command[0])
	if err != nil {
		return fault("runs %s, which cannot be found", installed.Command[0])
	}
	// Copilot may be served by Claude Code's hook, which gets that host's payload here.
	if named, err := findHost(installed.Command[len(installed.Command)-1]); err == nil && installed.Borrowed {
		host = named
	}
	if !isOwnHook(program, installed.Command[1:], host.Name()) {
		return fault("runs `%s`, which is not this skillgate, and was not tried", strings.Join(installed.Command, " "))
	}
	session := core.OwnSession + "doctor:" + decisionid.New(time.Now())
	payload, _ := json.Marshal(host.Probe(session, w.cwd, "true")) // A probe always encodes.
	limited, cancel := context.WithTimeout(ctx, hosts.TimeoutSeconds*time.Second)
	defer cancel()
	command := exec.CommandContext(limited, program, installed.Command[1:]...)
	command.Stdin, command.WaitDelay = bytes.NewReader(payload), time.Second
	output, err := command.CombinedOutput()
	if err != nil {
		return fault("fails with %v: %s", err, bytes.TrimSpace(output))
	}
	rows, err := s.SessionRows(ctx, session, 0, 1)
	if err != nil {
		return fault("cannot be checked: %v", err)
	}
	var entry input.Entry
	if len(rows) == 0 || json.Unmarshal(rows[0].Body, &entry) != nil || entry.Failure != nil {
		return fault("recorded no decision in this store, and replied %q", bytes.TrimSpace(output))
	}
	return nil
}

// isOwnHook keeps doctor from running whatever a cloned project's settings name: only skillgate from the PATH, or from beside this program.
func isOwnHook(program string, args []string, host string) bool {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	if !slices.Equal(append([]string{name}, args...), []string{"skillgate-hook", host}) && !slices.Equal(append([]string{name}, args...), []string{"skillgate", "hook", host}) {
		return false
	}
	onPath, _ := exec.LookPath(name)
	self, _ := os.Executable()
	return program == onPath || filepath.Dir(filepath.Clean(program)) == filepath.Dir(self)
}
