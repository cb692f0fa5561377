package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/serve/resident"
	"github.com/skillgate-dev/skillgate/internal/serve/resident/server"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:     "serve",
			Category: groupDecide,
			Usage:    "run the resident engine that skillgate-hook calls, or the HTTP API",
			Description: "skillgate-hook starts it when it is needed, and it stops by itself.\n\n" +
				example("skillgate serve --status", "skillgate serve --stop", "skillgate serve --listen 8181"),
			Flags: append([]cli.Flag{
				&cli.BoolFlag{Name: "status", Usage: "say whether the resident engine runs"},
				&cli.BoolFlag{Name: "stop", Usage: "stop the resident engine"},
				&cli.DurationFlag{Name: "idle", Value: 30 * time.Minute, Usage: "stop after this `TIME` without a call", EnvVars: []string{"SKILLGATE_IDLE"}},
				&cli.StringFlag{Name: resident.InheritFlag, Hidden: true},
				jsonFlag(),
			}, httpFlags()...),
			Action: serve,
		}
	})
}

func serve(c *cli.Context) error {
	variables := settings.FromProcess()
	switch {
	case c.Args().Present():
		return errors.New("serve takes no argument")
	case c.IsSet("listen"):
		return serveHTTP(c)
	case c.IsSet("policy"):
		return errors.New("--policy goes with --listen; a hook call names its policy in SKILLGATE_POLICY")
	case c.Bool("stop"):
		stopped, err := stopResident(variables)
		return errors.Join(err, printResident(c, stopped))
	case c.Bool("status"):
		return printResident(c, residentState(variables))
	case c.Duration("idle") <= 0:
		return errors.New("--idle must be more than 0, as in 30m")
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	engine := &residentEngine{}
	defer engine.close()
	s := &server.Server{Engine: engine, Needs: []string{program, variables.StateDir()}, Idle: c.Duration("idle")}
	if c.IsSet(resident.InheritFlag) {
		s.Listener, s.Socket, err = resident.Inherited(c.String(resident.InheritFlag))
		if err != nil {
			return err
		}
	} else {
		place, err := locateResident(variables)
		if err == nil {
			s.Listener, err = place.Listen()
		}
		if err != nil {
			return err
		}
		s.Socket = place.Socket
		fmt.Fprintln(textOut(c), "Serving on", s.Socket)
	}
	if strings.TrimSpace(variables["SKILLGATE_STORE"]) == "" {
		forgetShellsDatabase()
	}
	// It stays in memory all day, and mostly collects between calls.
	heapGrowth.Store(50)
	go core.Warm()
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	shipping := engine.shipper(core.Environment{Variables: variables})
	defer shipping.start(ctx)()
	return s.Run(ctx)
}

func printResident(c *cli.Context, state residentReport) error {
	if c.Bool("json") {
		return printJSON(c, state)
	}
	_, err := fmt.Fprintln(textOut(c), "Resident engine:", state)
	return err
}
