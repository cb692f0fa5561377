//go:build !linux && !darwin

package store

import "strings"

func onNetwork(dir string) bool { return strings.HasPrefix(dir, `\\`) }
