package stamp

import (
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// OpenFolder opens one for In.
func OpenFolder(path string) (*os.File, error) { return os.Open(path) }

// In follows links. It opens the file, without the right to read, since a folder's listing has no change time.
func In(folder *os.File, name string) (found Stamp, regular bool, err error) {
	path := filepath.Join(folder.Name(), name)
	wide, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Stamp{}, false, err
	}
	const sharesAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(wide, windows.FILE_READ_ATTRIBUTES, sharesAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return stampByName(path)
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // Nothing was written.
	return stampBy(handle)
}

// stampByName serves where os can do more, as for a very long path. It has no change time, so nothing is cached.
func stampByName(path string) (found Stamp, regular bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, false, err
	}
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}, info.Mode()&fs.ModeType == 0, nil
}

// Of gives that of an open file.
func Of(file *os.File) (Stamp, error) {
	found, _, err := stampBy(windows.Handle(file.Fd()))
	return found, err
}

// basicInfo is the system's FILE_BASIC_INFO.
type basicInfo struct {
	_                 [2]uint64
	modified, changed windows.Filetime
	_                 uint64
}

func stampBy(handle windows.Handle) (found Stamp, regular bool, err error) {
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return Stamp{}, false, err
	}
	found = Stamp{
		device:   uint64(info.VolumeSerialNumber),
		inode:    uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		Size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Modified: info.LastWriteTime.Nanoseconds(),
	}
	var times basicInfo
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times)))
	// FAT keeps no change time.
	if err == nil && times.changed != (windows.Filetime{}) {
		found.changed = times.changed.Nanoseconds()
	}
	return found, info.FileAttributes&(windows.FILE_ATTRIBUTE_DIRECTORY|windows.FILE_ATTRIBUTE_DEVICE) == 0, nil
}

// LastChange gives 0. Only the witness has a use for it, and Windows has none.
func LastChange(string, []string) int64 { return 0 }
