package resident

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// These are called by hand, since golang.org/x/sys/windows imports net, which starts Winsock in every process.
var (
	advapi32                = syscall.NewLazyDLL("advapi32.dll")
	parseSecurityDescriptor = advapi32.NewProc("ConvertStringSecurityDescriptorToSecurityDescriptorW")
	getSecurityInfo         = advapi32.NewProc("GetSecurityInfo")
)

// account is whom this process runs as.
type account struct {
	sid        string
	isElevated bool
}

var ownAccount = sync.OnceValues(func() (account, error) {
	token, err := syscall.OpenCurrentProcessToken()
	if err != nil {
		return account{}, err
	}
	defer token.Close()
	user, err := token.GetTokenUser()
	if err != nil {
		return account{}, err
	}
	var elevated, size uint32
	err = syscall.GetTokenInformation(token, syscall.TokenElevation, (*byte)(unsafe.Pointer(&elevated)), uint32(unsafe.Sizeof(elevated)), &size)
	sid, sidErr := user.User.Sid.String()
	return account{sid, elevated != 0}, errors.Join(err, sidErr)
})

// privateAttributes make an object that the user owns, and that nobody else can open. They last as long as the process.
var privateAttributes = sync.OnceValues(func() (*syscall.SecurityAttributes, error) {
	own, err := ownAccount()
	if err != nil {
		return nil, err
	}
	rights := "O:" + own.sid + "D:P(A;;GA;;;" + own.sid + ")"
	if own.isElevated {
		// An administrator's engine must not work for the same user's ordinary programs.
		rights += "S:(ML;;NWNR;;;HI)"
	}
	text, err := syscall.UTF16PtrFromString(rights)
	if err != nil {
		return nil, err
	}
	const revision = 1
	attributes := &syscall.SecurityAttributes{Length: uint32(unsafe.Sizeof(syscall.SecurityAttributes{}))}
	done, _, err := parseSecurityDescriptor.Call(uintptr(unsafe.Pointer(text)), revision, uintptr(unsafe.Pointer(&attributes.SecurityDescriptor)), 0)
	if done == 0 {
		return nil, os.NewSyscallError(parseSecurityDescriptor.Name, err)
	}
	return attributes, nil
})

// isOwn keeps a client from talking to another user, who can take the name of a crashed engine's pipe.
func isOwn(pipe syscall.Handle) bool {
	const kernelObject, ownerInformation = 6, 1
	var owner *syscall.SID
	var descriptor syscall.Handle
	failure, _, _ := getSecurityInfo.Call(uintptr(pipe), kernelObject, ownerInformation, uintptr(unsafe.Pointer(&owner)), 0, 0, 0, uintptr(unsafe.Pointer(&descriptor)))
	if failure != 0 {
		return false
	}
	defer syscall.LocalFree(descriptor) //nolint:errcheck // It only frees memory.
	sid, err := owner.String()
	own, ownErr := ownAccount()
	return err == nil && ownErr == nil && sid == own.sid
}
