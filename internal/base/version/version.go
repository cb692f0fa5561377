// Package version names this build.
package version

import "runtime/debug"

// release is set by the linker for a release archive.
var release string

// String is the release, or else the module's version, or else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
