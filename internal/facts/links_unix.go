//go:build unix

package facts

import (
	"io/fs"
	"syscall"
)

func hardLinks(_ string, info fs.FileInfo) int {
	if stat, is := info.Sys().(*syscall.Stat_t); is {
		return int(stat.Nlink)
	}
	return 1
}
