package settings

import "golang.org/x/sys/windows/registry"

// machineFolder is ProgramData as the registry has it, written out; "" if it has none.
func machineFolder() string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer\Shell Folders`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	folder, _, _ := key.GetStringValue("Common AppData")
	return folder
}
