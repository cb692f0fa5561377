// Skillgate stops a coding agent's call until there is evidence that its prerequisite happened.
package main

import (
	"os"

	"github.com/skillgate-dev/skillgate/internal/cli"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
)

func main() {
	standin.TakeOver()
	os.Exit(cli.Main(os.Args))
}
