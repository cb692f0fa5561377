package catalog

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// commandLine gives the words of a running process; nil if they cannot be read.
func commandLine(id int) []string {
	// It holds their number, the program's path, padding, the words and then the environment.
	const numberSize = 4
	raw, err := unix.SysctlRaw("kern.procargs2", id)
	if err != nil || len(raw) < numberSize {
		return nil
	}
	_, padded, _ := strings.Cut(string(raw[numberSize:]), "\x00")
	words := strings.Split(strings.TrimLeft(padded, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(raw)))]
}
