package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/githook"
	"github.com/skillgate-dev/skillgate/internal/serve/resident"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "hook",
			Category:    groupDecide,
			Usage:       "answer one hook call of a host, from its payload on stdin",
			ArgsUsage:   "HOST",
			Description: "Hosts call this; `skillgate init` sets that up. `hook git` is git's pre-push hook, and takes its arguments.\n\n" + example("skillgate hook claude < payload.json"),
			Flags:       []cli.Flag{policyFlag(), projectFlag(), &cli.StringFlag{Name: "id", Hidden: true}},
			Action:      hook,
		}
	})
}

func hook(c *cli.Context) error {
	if c.Args().First() == githook.Name {
		return prePush(c)
	}
	host, err := findHost(c.Args().First())
	if err != nil {
		return err
	}
	payload, err := resident.ReadPayload(c.App.Reader)
	if err != nil {
		return err
	}
	// The hook's own folder may be gone; the payload says where the agent is.
	environment := core.Environment{Variables: settings.FromProcess()}
	environment.Policy, err = policyPath(c)
	if err != nil {
		return err
	}
	var engine localEngine
	defer engine.close()
	reply := hosts.Serve(c.Context, &engine, hosts.Call{Host: host, Payload: payload, Environment: environment, ID: c.String("id")})
	fmt.Fprint(c.App.Writer, reply.Stdout)
	fmt.Fprint(c.App.ErrWriter, reply.Stderr)
	return exitStatus(reply.Status)
}
