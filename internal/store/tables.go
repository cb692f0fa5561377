package store

import (
	"embed"
	"strings"
)

//go:embed tables/*.sql
var tables embed.FS

// Tables gives the statements that create an empty store, in SQLite's dialect.
func Tables() string {
	var statements strings.Builder
	entries, _ := tables.ReadDir("tables") // Embedded files are always there.
	for _, entry := range entries {
		content, _ := tables.ReadFile("tables/" + entry.Name())
		statements.Write(content)
	}
	return statements.String()
}
