// Skillgate-hook is the fast equal of `skillgate hook`: it passes a host's payload to the resident engine.
//
// Usage:
//
//	skillgate-hook HOST < PAYLOAD
//
// Under the name of a check's program, it is the witness's stand-in for that.
package main

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
	"github.com/skillgate-dev/skillgate/internal/serve/resident"
)

const usage = `Usage: skillgate-hook HOST < PAYLOAD

Answers one hook call as "skillgate hook HOST" does, but through a resident engine,
which it starts if need be. Hosts call it; "skillgate init" sets that up.
`

func main() {
	standin.TakeOver()
	reply := run(os.Args[1:])
	write(os.Stdout, reply.Stdout)
	write(os.Stderr, reply.Stderr)
	os.Exit(reply.Status)
}

func write(to *os.File, text string) {
	if text != "" {
		_, _ = to.WriteString(text) // A host that has stopped reading cannot be told so.
	}
}

func run(args []string) resident.Reply {
	switch {
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		return resident.Reply{Stdout: usage}
	case len(args) == 0 || (len(args) == 1 && strings.HasPrefix(args[0], "-")):
		return resident.Reply{Stderr: usage, Status: 1}
	}
	payload, err := resident.ReadPayload(os.Stdin)
	if err != nil {
		return failure(payload, err)
	}
	program, err := resident.FindProgram()
	if err != nil {
		return failure(payload, err)
	}
	began, variables := time.Now(), settings.FromProcess()
	request := resident.Request{Kind: resident.KindHook, ID: decisionid.New(began), Host: args[0], Payload: payload}
	// Only the full program knows flags, and git's hook.
	if engine, err := resident.Locate(program, variables); err == nil && len(args) == 1 && args[0] != "git" {
		if reply, err := engine.Call(request); err == nil {
			return reply
		}
	}
	if lost := time.Since(began); lost > time.Second {
		// The host's timeout has been running meanwhile.
		const least = 2 * time.Second
		_ = os.Setenv("SKILLGATE_DEADLINE_MS", strconv.FormatInt(max(variables.Deadline()-lost, least).Milliseconds(), 10))
	}
	status, err := runProgram(append([]string{program, "hook", "--id", request.ID}, args...), payload)
	if err != nil {
		return failure(payload, err)
	}
	return resident.Reply{Status: status}
}

// runProgram does without os/exec, which would add to every call's start-up.
func runProgram(command []string, input []byte) (status int, err error) {
	reading, writing, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	process, err := os.StartProcess(command[0], command, &os.ProcAttr{Files: []*os.File{reading, os.Stdout, os.Stderr}})
	reading.Close()
	if err != nil {
		return 0, err
	}
	_, _ = writing.Write(input) // A program that stops reading says why.
	writing.Close()
	state, err := process.Wait()
	if err == nil && !state.Exited() {
		err = errors.New(command[0] + " ended by " + state.String())
	}
	if err != nil {
		return 0, err
	}
	return state.ExitCode(), nil
}

// failure is the reply when no Rego can run at all. Every host takes status 2 for a refusal, and 1 for a warning.
// Only tool calls are refused: a refused answer would keep the agent from ever stopping.
func failure(payload []byte, cause error) resident.Reply {
	reply := resident.Reply{Stderr: "skillgate-hook: " + cause.Error() + ". Ask the user to install skillgate again, or to remove its hooks.\n", Status: 1}
	if bytes.Contains(payload, []byte(`"tool_name"`)) || bytes.Contains(payload, []byte(`"tool"`)) {
		reply.Status = 2
	}
	return reply
}
