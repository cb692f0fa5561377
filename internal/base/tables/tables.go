// Package tables lets Go read the built-in bundle's data, so that what both need is stated once, in the bundle.
package tables

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"sync"

	"github.com/skillgate-dev/skillgate/rego"
)

// Of decodes the data.json of a package, such as "gates/guard", when it is first needed.
// The file is part of the program, so a failure is a bug.
func Of[Table any](folder string) func() Table {
	return sync.OnceValue(func() (table Table) {
		encoded, err := fs.ReadFile(rego.Files(), "skillgate/"+folder+"/data.json")
		if err == nil {
			err = json.Unmarshal(encoded, &table)
		}
		if err != nil {
			panic(fmt.Sprintf("the table of %s: %v", folder, err))
		}
		return table
	})
}
