//go:build !unix

package resident

import (
	"os"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

const programName = "skillgate.exe"

func socketPath(string, settings.Variables) (string, error) { return "", ErrUnsupported }

// Ask is not supported.
func (e *Engine) Ask(Request) (Reply, error) { return Reply{}, ErrUnsupported }

// Listen is not supported.
func (e *Engine) Listen() (*os.File, error) { return nil, ErrUnsupported }

// Unlink has nothing to do.
func Unlink(string, os.FileInfo) {}

func (e *Engine) start() error { return ErrUnsupported }
