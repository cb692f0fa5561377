package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/starter"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/githook"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
)

func init() {
	flags := func() []cli.Flag {
		return []cli.Flag{
			&cli.StringSliceFlag{Name: "host", Usage: "the agent's `HOST`: " + hostNames()},
			&cli.BoolFlag{Name: "git", Usage: "act on git's pre-push hook, and on no host unless --host names one"},
			&cli.BoolFlag{Name: "user", Usage: "act on your settings for all projects, instead of this project's"},
			jsonFlag(),
		}
	}
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "init",
			Category:    groupSetUp,
			Usage:       "write a starter policy and hook skillgate into a host",
			Description: "Without --host it sets up each host that it finds. Existing settings and an existing policy are kept.\n\n" + example("skillgate init --host claude", "skillgate init --rego", "skillgate init --managed --host codex"),
			Flags: append(flags(),
				&cli.BoolFlag{Name: "rego", Usage: "write a first rule in Rego, and what stock OPA and Regal need; nothing else unless --host or --git is given"},
				&cli.BoolFlag{Name: "managed", Usage: "change nothing, but print the settings with which an administrator hooks skillgate in for all users"},
				&cli.StringFlag{Name: "policy", Usage: "with --rego, the layer's `FOLDER`", DefaultText: "the project's", TakesFile: true},
			),
			Action: install,
		}
	})
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "uninstall",
			Category:    groupSetUp,
			Usage:       "take skillgate's hooks out of a host's settings",
			Description: "The policy and the store stay.\n\n" + example("skillgate uninstall --host claude"),
			Flags:       flags(),
			Action:      uninstall,
		}
	})
}

func chosenHosts(c *cli.Context) (chosen []hosts.Host, err error) {
	if c.Args().Present() {
		return nil, fmt.Errorf("%s takes no argument; name a host with --host", c.Command.Name)
	}
	if !c.IsSet("host") && !c.Bool("git") {
		return knownHosts, nil
	}
	for _, name := range c.StringSlice("host") {
		host, err := findHost(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, host)
	}
	return chosen, nil
}

func newTarget(c *cli.Context) (hosts.Target, error) {
	w, err := newWorkspace(c)
	if err != nil {
		return hosts.Target{}, err
	}
	target := hosts.Target{Root: w.root, User: c.Bool("user"), Variables: w.environment.Variables}
	target.Command, target.Portable, err = hookCommand()
	return target, err
}

// hookCommand prefers the fast client to `skillgate hook`, and a name on the PATH to a path of this machine.
func hookCommand() (command []string, portable bool, err error) {
	if _, err := exec.LookPath("skillgate-hook"); err == nil {
		return []string{"skillgate-hook"}, true, nil
	}
	if _, err := exec.LookPath("skillgate"); err == nil {
		return []string{"skillgate", "hook"}, true, nil
	}
	self, err := os.Executable()
	if client, err := exec.LookPath(filepath.Join(filepath.Dir(self), "skillgate-hook")); err == nil {
		return []string{filepath.ToSlash(client)}, false, nil
	}
	return []string{filepath.ToSlash(self), "hook"}, false, err
}

func install(c *cli.Context) error {
	if c.Bool("managed") {
		return printManaged(c)
	}
	if c.Bool("rego") && !c.IsSet("host") && !c.Bool("git") {
		return onlyInitRego(c)
	}
	if c.IsSet("policy") {
		return usageError(c, errors.New("--policy goes with --rego alone"), false)
	}
	chosen, err := chosenHosts(c)
	target, targetErr := newTarget(c)
	if err = errors.Join(err, targetErr); err != nil {
		return err
	}
	notes := terminal.SafeWriter(c.App.ErrWriter)
	if !c.IsSet("host") {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(host hosts.Host) bool { return !host.Inspect(target).Found })
	}
	if len(chosen) == 0 && !c.Bool("git") {
		printf(notes, "No host was found, so no hook is installed. Name one with --host: %s.\n", hostNames())
	}
	changed, err := changeHosts(chosen, target, hosts.Host.Install)
	var written starter.Written
	if err == nil && !target.User {
		written, err = starter.Write(target.Root)
		changed = append(changed, written.Files...)
	}
	hooked, hookErr := changeGitHook(c, target, githook.Install)
	forRego, regoErr := initRego(c)
	changed = slices.Concat(changed, hooked, forRego)
	err = errors.Join(err, hookErr, regoErr, printChanged(c, changed))
	printStarter(c, target, written, changed)
	if err != nil {
		return err
	}
	if !target.Portable && len(chosen) > 0 {
		fmt.Fprintln(notes, "skillgate is not on your PATH, so the hooks name it by its path on this machine, in settings that a team does not commit.")
	}
	for _, host := range chosen {
		setup := host.Inspect(target)
		if setup.IsManaged() {
			printf(notes, "%s: The managed settings in %s already call skillgate, so no hook is added.\n", host.Name(), setup.Hooks[0].File)
		}
		for _, problem := range setup.Problems {
			printf(notes, "%s: %s %s\n", host.Name(), problem.What, problem.Cure)
		}
		if _, absent := witness.New(target.Variables); absent == nil && setup.NoWitness != nil {
			printf(notes, "%s: A check whose output is piped will not count, since no witness sees its exit status. %s %s\n", host.Name(), setup.NoWitness.What, setup.NoWitness.Cure)
		}
	}
	if len(changed) > 0 && len(chosen) > 0 && !c.Bool("json") {
		fmt.Fprintln(textOut(c), "Restart your agent if it is running. `skillgate doctor` then checks that the hooks work.")
	}
	return nil
}

func uninstall(c *cli.Context) error {
	chosen, err := chosenHosts(c)
	target, targetErr := newTarget(c)
	if err = errors.Join(err, targetErr); err != nil {
		return err
	}
	changed, err := changeHosts(chosen, target, hosts.Host.Uninstall)
	unhooked, hookErr := changeGitHook(c, target, githook.Uninstall)
	return errors.Join(err, hookErr, printChanged(c, append(changed, unhooked...)))
}

func changeHosts(chosen []hosts.Host, target hosts.Target, change func(hosts.Host, hosts.Target) ([]string, error)) (changed []string, err error) {
	for _, host := range chosen {
		files, hostErr := change(host, target)
		changed, err = append(changed, files...), errors.Join(err, hostErr)
	}
	return changed, err
}

func printChanged(c *cli.Context, files []string) error {
	if c.Bool("json") {
		return printJSON(c, map[string][]string{"changed": append([]string{}, files...)})
	}
	for _, file := range files {
		printf(textOut(c), "Changed %s\n", file)
	}
	if len(files) == 0 {
		fmt.Fprintln(textOut(c), "Nothing changed.")
	}
	return nil
}
