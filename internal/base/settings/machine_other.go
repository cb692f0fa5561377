//go:build !windows

package settings

func machineFolder() string { return "" }
