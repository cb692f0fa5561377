package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// MachineName names this machine and state folder in a shared store. Its random part tells apart two users of one host,
// and containers with one host name; the host name tells apart copies of one disk image.
func MachineName(dir string) (string, error) {
	if dir == "" {
		return "", errors.New("there is no state folder: set HOME or SKILLGATE_HOME")
	}
	host, err := os.Hostname()
	if err != nil {
		return "", err
	}
	random, err := textfile.Random(filepath.Join(dir, "machine"))
	if err != nil {
		return "", fmt.Errorf("this machine's name cannot be kept: %w; set SKILLGATE_HOME to a folder that you can write", err)
	}
	const enough = 10
	return host + "/" + strings.ToLower(random[:min(len(random), enough)]), nil
}
