package resident

import (
	"errors"
	"hash/fnv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

// The reasons, besides the system's, why a request gets no reply.
var (
	ErrNotRunning  = errors.New("no resident engine is running")
	ErrRunning     = errors.New("a resident engine is running already")
	ErrSwitchedOff = errors.New("SKILLGATE_RESIDENT switches the resident engine off")
	errSilent      = errors.New("the resident engine does not answer")
)

// Engine is the place of the one resident engine for a state folder, a store and a skillgate binary, whether it runs or not.
type Engine struct {
	// Program is the skillgate binary.
	Program string
	// Socket is, on Windows, a file that names the engine's pipe.
	Socket    string
	variables settings.Variables
}

// Locate finds the place of the engine that program would run. An upgraded program has a new one.
func Locate(program string, variables settings.Variables) (*Engine, error) {
	if wanted := variables.Bool("SKILLGATE_RESIDENT"); wanted != nil && !*wanted {
		return nil, ErrSwitchedOff
	}
	state := variables.StateDir()
	if !filepath.IsAbs(state) {
		return nil, errors.New("neither HOME nor SKILLGATE_HOME names a folder")
	}
	// The engine is in another folder, where a relative path would mean something else.
	if home := variables["SKILLGATE_HOME"]; home != "" && home != state {
		variables = maps.Clone(variables)
		variables["SKILLGATE_HOME"] = state
	}
	socket, err := socketPath(program, variables)
	return &Engine{Program: program, Socket: socket, variables: variables}, err
}

// Call sends a request with the engine's variables, and starts the engine if none runs.
// After an error the request may or may not have been recorded: decide it elsewhere under the same ID.
func (e *Engine) Call(request Request) (reply Reply, err error) {
	// An engine may be leaving just as it is reached, so one failure says nothing about the next try.
	const tries = 2
	for range tries {
		reply, err = e.Ask(request)
		if errors.Is(err, ErrNotRunning) {
			if err = e.start(); err != nil && !errors.Is(err, ErrRunning) {
				return reply, err
			}
			reply, err = e.Ask(request)
		}
		if errors.Is(err, errSilent) {
			// The next call starts another, and this one leaves if it ever wakes.
			return reply, errors.Join(err, os.Remove(e.Socket))
		}
		if err == nil {
			break
		}
	}
	return reply, err
}

// FindProgram gives the skillgate binary beside the running program, or else on the PATH.
func FindProgram() (string, error) {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if self, err := os.Executable(); err == nil {
		dirs = append([]string{filepath.Dir(self)}, dirs...)
	}
	for _, dir := range dirs {
		// A relative entry would run a program of whatever project the agent is in.
		program := filepath.Join(dir, programName)
		if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() && filepath.IsAbs(dir) {
			return program, nil
		}
	}
	return "", errors.New("the skillgate program is neither beside skillgate-hook nor on the PATH")
}

// InheritFlag is that of `skillgate serve` with which a client hands an engine its Listener. Inherited reads the value.
const InheritFlag = "inherit"

// patience is how long a client bears an engine's silence.
const patience = 4 * KeepAliveInterval

// placeName stands for all that an engine cannot take from a request. system is what else tells engines apart.
func placeName(program os.FileInfo, variables settings.Variables, system ...string) string {
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(append(system,
		variables.StateDir(), variables["SKILLGATE_STORE"], strconv.FormatInt(program.Size(), 10), strconv.FormatInt(program.ModTime().UnixNano(), 10),
	), "\x00")))
	return strconv.FormatUint(hash.Sum64(), 36)
}

// environment is that of an engine which this process starts.
func (e *Engine) environment() []string {
	others := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "SKILLGATE_HOME=") })
	return append(others, "SKILLGATE_HOME="+e.variables.StateDir())
}

// Unlink removes an engine's socket, unless another engine's has taken its place.
func Unlink(socket string, own os.FileInfo) {
	// A socket that stays is replaced by the next client.
	_ = locked(socket, func() error {
		if current, err := os.Lstat(socket); err != nil || !os.SameFile(own, current) {
			return err
		}
		return os.Remove(socket)
	})
}
