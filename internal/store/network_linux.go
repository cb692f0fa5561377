package store

import "golang.org/x/sys/unix"

const (
	lustreMagic = 0x0BD00BD0
	gpfsMagic   = 0x47504653
	beegfsMagic = 0x19830326
)

func onNetwork(dir string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.AFS_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, unix.V9FS_MAGIC, lustreMagic, gpfsMagic, beegfsMagic:
		return true
	}
	return false
}
