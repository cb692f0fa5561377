// Skillgate stops a coding agent's call until there is evidence that its prerequisite happened.
package main

import (
	"os"

	"github.com/skillgate-dev/skillgate/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
