// Package rego holds the built-in bundle: one Rego package for each gate, with its tests and tables beside it.
package rego

import (
	"embed"
	"io/fs"
)

//go:embed skillgate
var files embed.FS

// Files gives the bundle's modules, tests and data.json files.
func Files() fs.FS { return files }
