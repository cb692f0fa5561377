package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/serve/httpapi"
)

func httpFlags() []cli.Flag {
	const category = "HTTP API"
	return []cli.Flag{
		&cli.StringFlag{Name: "listen", Category: category, Usage: "serve the HTTP API at `[HOST:]PORT`; without a host, on loopback"},
		&cli.StringFlag{
			Name: "token-file", Category: category, TakesFile: true, Usage: "read the bearer token from `FILE`",
			DefaultText: "SKILLGATE_TOKEN, or else a random one kept in the state folder",
		},
		&cli.StringFlag{Name: "tls-cert", Category: category, TakesFile: true, Usage: "the server's certificate, a PEM `FILE`; needed off loopback"},
		&cli.StringFlag{Name: "tls-key", Category: category, TakesFile: true, Usage: "the certificate's key, a PEM `FILE`"},
		policyFlag(),
	}
}

func serveHTTP(c *cli.Context) error {
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	token, tokenPlace, err := httpToken(c.String("token-file"), w.environment.Variables)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	return w.withEngine(ctx, func(engine *core.Engine) error {
		server, err := httpapi.Listen(httpapi.Options{Address: c.String("listen"), Token: token, CertFile: c.String("tls-cert"), KeyFile: c.String("tls-key")})
		if err != nil {
			return err
		}
		fmt.Fprintf(textOut(c), "Listening on %s with the token in %s\n", server.URL, tokenPlace)
		shipping := shipper{engine: func(context.Context) *core.Engine { return engine }, environment: w.environment}
		defer shipping.start(ctx)()
		return server.Serve(ctx, httpapi.Engine{
			Decider: engine, Store: engine.Store(), Environment: w.environment,
			Explain: func(ctx context.Context, id string) (any, error) { return explain.Recorded(ctx, engine.Store(), id) },
		})
	})
}

// httpToken gives the token, and where clients find it.
func httpToken(file string, variables settings.Variables) (token, place string, err error) {
	const variable, limit = "SKILLGATE_TOKEN", 4 << 10
	switch {
	case file != "":
		token, err = textfile.Read(file, limit)
	case variables[variable] != "":
		token, file = variables[variable], variable
	case variables.StateDir() == "":
		err = errors.New("there is no state folder for a token: give --token-file, or set " + variable)
	default:
		file = filepath.Join(variables.StateDir(), "http-token")
		token, err = textfile.Random(file)
	}
	return strings.TrimSpace(token), file, err
}
