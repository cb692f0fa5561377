package cli

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

type managedFile struct {
	Host string `json:"host"`
	hosts.ManagedFile
}

// printManaged is `init --managed`. A single file is printed bare, so that it can be redirected into place.
func printManaged(c *cli.Context) error {
	if slices.ContainsFunc([]string{"user", "git", "rego", "policy"}, c.IsSet) {
		return usageError(c, errors.New("--managed goes only with --host and --json"), false)
	}
	chosen, err := chosenHosts(c)
	command, commandErr := absoluteHookCommand()
	if err = errors.Join(err, commandErr); err != nil {
		return err
	}
	notes := terminal.SafeWriter(c.App.ErrWriter)
	var files []managedFile
	for _, host := range chosen {
		manageable, is := host.(hosts.Manageable)
		if !is {
			lack := fmt.Errorf("%s has no managed settings; each user runs `skillgate init --user --host %[1]s`", host.Name())
			if c.IsSet("host") {
				return lack
			}
			printf(notes, "%s.\n", lack)
			continue
		}
		for _, file := range manageable.Managed(command) {
			files = append(files, managedFile{host.Name(), file})
		}
	}
	if c.Bool("json") {
		return printJSON(c, map[string][]managedFile{"files": files})
	}
	if len(files) == 1 {
		fmt.Fprint(textOut(c), files[0].Content)
		printf(notes, "Save this as %s, or merge it into that file.\n", files[0].Path)
	} else {
		for _, file := range files {
			fmt.Fprintf(textOut(c), "==> %s: %s <==\n%s\n", file.Host, file.Path, file.Content)
		}
		fmt.Fprintln(notes, "Save each as the file that is named above it, or merge it into that file.")
	}
	printf(notes, "The hooks run %s. Only an administrator should be able to change it, or these settings.\n", command[0])
	return nil
}

// absoluteHookCommand does not go by the PATH, which each user sets.
func absoluteHookCommand() ([]string, error) {
	command, _, err := hookCommand()
	if err != nil {
		return nil, err
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return nil, err
	}
	program, err = filepath.Abs(program)
	command[0] = filepath.ToSlash(program)
	return command, err
}
