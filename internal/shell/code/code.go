// Package code reads program text without running it. Scan finds what Python and R import and call.
// Follow finds the commands and files that code spells out, in every language of syntax.go, by the calls that calls.txt lists.
// Neither takes strings or comments for code.
package code

import "slices"

// The languages whose imports and calls Scan finds.
const (
	Python = "python"
	R      = "r"
)

// Usage is what a piece of code imports and calls.
type Usage struct {
	Language string `json:"language"`
	// Origin is the script that holds the code; empty for inline code.
	Origin string `json:"origin,omitempty"`
	// Imports are top-level module or package names.
	Imports []string `json:"imports"`
	// Calls are dotted names with import aliases resolved, such as pandas.read_csv. R's pkg::f is pkg.f.
	// A method on an expression starts with a dot.
	Calls []string `json:"calls"`
}

// Scan reads source in the given language. Any other language uses nothing.
func Scan(language, source string) Usage {
	usage := Usage{Language: language, Imports: []string{}, Calls: []string{}}
	switch language {
	case Python:
		scanPython(&usage, source, 0)
	case R:
		scanR(&usage, source)
	}
	slices.Sort(usage.Imports)
	slices.Sort(usage.Calls)
	usage.Imports = slices.Compact(usage.Imports)
	usage.Calls = slices.Compact(usage.Calls)
	return usage
}
