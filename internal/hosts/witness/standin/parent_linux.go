package standin

import "syscall"

// endsWithParent covers SIGKILL, which cannot be passed on.
func endsWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
