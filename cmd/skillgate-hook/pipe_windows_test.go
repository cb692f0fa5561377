package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

func (w *world) pipeName() string {
	suffix, err := os.ReadFile(w.place().Socket)
	w.must(err)
	return `\\.\pipe\skillgate-` + string(suffix)
}

func TestOnlyTheUserMayOpenThePipe(t *testing.T) {
	w := newWorld(t)
	w.start()
	pipe, err := os.OpenFile(w.pipeName(), os.O_RDWR, 0)
	w.must(err)
	defer pipe.Close()
	rights, err := windows.GetSecurityInfo(windows.Handle(pipe.Fd()), windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	w.must(err)
	list, _, err := rights.DACL()
	w.must(err)
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	w.must(err)
	var entry *windows.ACCESS_ALLOWED_ACE
	w.must(windows.GetAce(list, 0, &entry))
	if list.AceCount != 1 || !user.User.Sid.Equals((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
		t.Errorf("the pipe's rights are %s", rights)
	}
}

func TestPipeOfAnotherOwnerIsToldNothing(t *testing.T) {
	w := newWorld(t)
	administrators, err := windows.SecurityDescriptorFromString("O:BAD:(A;;GA;;;WD)")
	w.must(err)
	attributes := &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: administrators}
	w.must(os.MkdirAll(filepath.Dir(w.place().Socket), 0o700))
	w.must(os.WriteFile(w.place().Socket, []byte("foreign"), 0o600))
	var instances []windows.Handle
	for range 4 {
		pipe, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(w.pipeName()), windows.PIPE_ACCESS_DUPLEX, 0, 4, 1<<16, 1<<16, 0, attributes)
		if errors.Is(err, windows.ERROR_INVALID_OWNER) {
			t.Skip("only an administrator can give a pipe away")
		}
		w.must(err)
		t.Cleanup(func() { _ = windows.CloseHandle(pipe) })
		instances = append(instances, pipe)
	}
	w.start()
	for _, pipe := range instances {
		var read uint32
		_ = windows.ReadFile(pipe, make([]byte, 1), &read, nil) // It fails where nothing was written.
		if read > 0 {
			t.Error("the client wrote to the pipe")
		}
	}
}

func TestSilentEngineIsGivenUp(t *testing.T) {
	w := newWorld(t)
	unserved, err := w.place().Listen()
	w.must(err)
	defer unserved.Close()
	w.wantDenied(true)
	w.start()
	w.wantRows(2)
}

func TestEngineLeaves(t *testing.T) {
	for name, cause := range map[string]func(*world){
		"address gone": func(w *world) { w.must(os.Remove(w.place().Socket)) },
		"stopped":      func(w *world) { w.run("", "skillgate", "serve", "--stop") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pid := w.start()
			cause(w)
			w.awaitEnd(pid)
			w.start()
		})
	}
}

func TestSwitchedOffEngine(t *testing.T) {
	w := newWorld(t)
	w.variables["SKILLGATE_RESIDENT"] = "0"
	w.wantDenied(true)
	if reply := w.run("", "skillgate", "serve", "--status"); !strings.Contains(reply.Stdout, "not used") {
		t.Errorf("%+v", reply)
	}
}
