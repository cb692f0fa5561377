//go:build !darwin

package catalog

import (
	"os"
	"strconv"
	"strings"
)

// commandLine gives the words of a running process; none if they cannot be read, as on Windows.
func commandLine(id int) []string {
	raw, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/cmdline")
	return strings.Split(string(raw), "\x00")
}
