package store

import (
	_ "embed"
	"fmt"
)

// FormatVersion is the version of the stored data that this release writes.
const FormatVersion = 2

// Migrations holds, at index N, the statements that take a store from version N to the next, in SQLite's dialect.
// An empty database has version 0.
type Migrations []string

//go:embed formats/1.sql
var version1 string

//go:embed formats/2.sql
var version2 string

// Formats gives the migrations up to FormatVersion. One that has been released never changes.
func Formats() Migrations { return Migrations{version1, version2} }

// SharedFormats are those of a database that several engines share. Version 2 only makes a store smaller and quicker to search,
// which is no reason to stop the engines that have not been upgraded.
func SharedFormats() Migrations { return Migrations{version1} }

// After gives the migrations that a store of some version still needs.
func (m Migrations) After(version int) (Migrations, error) {
	if version < 0 || version > len(m) {
		return nil, fmt.Errorf("its format is version %d and this skillgate reads up to %d; upgrade skillgate", version, len(m))
	}
	return m[version:], nil
}
