package settings

import (
	"syscall"
	"unsafe"
)

// machineFolder is ProgramData as the registry has it, written out; "" if it has none.
// The registry package of golang.org/x/sys imports net, which would start Winsock in every hook call.
func machineFolder() string {
	// Neither name has a NUL, which is all that could fail.
	path, _ := syscall.UTF16PtrFromString(`SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer\Shell Folders`)
	name, _ := syscall.UTF16PtrFromString("Common AppData")
	var key syscall.Handle
	if syscall.RegOpenKeyEx(syscall.HKEY_LOCAL_MACHINE, path, 0, syscall.KEY_QUERY_VALUE, &key) != nil {
		return ""
	}
	defer syscall.RegCloseKey(key) //nolint:errcheck // It was only read.
	var folder [syscall.MAX_PATH]uint16
	size := uint32(unsafe.Sizeof(folder))
	if syscall.RegQueryValueEx(key, name, nil, nil, (*byte)(unsafe.Pointer(&folder)), &size) != nil {
		return ""
	}
	return syscall.UTF16ToString(folder[:])
}
