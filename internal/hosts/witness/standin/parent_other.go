//go:build unix && !linux

package standin

import "syscall"

func endsWithParent() *syscall.SysProcAttr { return nil }
