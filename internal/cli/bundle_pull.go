package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/bundles"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func bundlePullCommand() *cli.Command {
	return &cli.Command{
		Name:      "pull",
		Usage:     "verify a bundle, and install it as the user or the system layer",
		ArgsUsage: "FILE|URL",
		Description: "An unsigned, wrongly signed, older or broken bundle is refused with status 1, and the installed layer stays.\n" +
			"SKILLGATE_BUNDLE_TOKEN, if set, is sent as a bearer token.\n\n" +
			example("skillgate bundle pull https://policy.example.com/bundle.tar.gz --key team.pub --layer system --quiet"),
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "key", Usage: "trust the public key in this PEM `FILE`; repeat it while keys are changed", TakesFile: true},
			&cli.StringFlag{Name: "layer", Value: policy.User, Usage: "install as this `LAYER`: user or system"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print nothing if the bundle is installed already"},
			jsonFlag(),
		},
		Action: bundlePull,
	}
}

func bundlePull(c *cli.Context) error {
	if c.NArg() != 1 || len(c.StringSlice("key")) == 0 {
		return usageError(c, errors.New("give --key and one file or URL"), false)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	variables := w.environment.Variables
	dir, known := map[string]string{policy.User: variables.UserLayerDir(), policy.System: variables.SystemLayerDir()}[c.String("layer")]
	if !known {
		return usageError(c, fmt.Errorf("--layer is %q, not user or system", c.String("layer")), false)
	} else if dir == "" {
		return fmt.Errorf("the %s layer has no folder: set HOME, or on Windows USERPROFILE and ProgramData", c.String("layer"))
	}
	installed, err := w.pull(c, dir)
	switch {
	case err != nil:
		return fmt.Errorf("the bundle was not installed, and the %s layer is as it was: %w", c.String("layer"), err)
	case c.Bool("json"):
		return printJSON(c, installed)
	case installed.Changed:
		fmt.Fprintf(textOut(c), "Installed revision %s in %s.\n", installed.Revision, installed.Path)
	case !c.Bool("quiet"):
		fmt.Fprintf(textOut(c), "Revision %s is installed already.\n", installed.Revision)
	}
	return nil
}

func (w *workspace) pull(c *cli.Context, dir string) (none bundles.Installed, err error) {
	keys := make([]*bundles.PublicKey, len(c.StringSlice("key")))
	for i, path := range c.StringSlice("key") {
		keys[i], err = bundles.ReadPublicKey(path)
		if err != nil {
			return none, err
		}
	}
	archive, err := bundles.Fetch(c.Context, c.Args().First(), strings.TrimSpace(w.environment.Variables["SKILLGATE_BUNDLE_TOKEN"]))
	if err != nil {
		return none, err
	}
	source, err := bundles.Read(archive, keys[0], keys[1:]...)
	if err != nil {
		return none, err
	}
	var warnings strings.Builder
	if err := w.checkBundled(source, func(file string) string { return file }, &warnings); err != nil {
		return none, err
	}
	installed, err := bundles.Install(source, dir)
	// On a schedule, a warning is given once and not at every run.
	if installed.Changed {
		fmt.Fprint(terminal.SafeWriter(c.App.ErrWriter), warnings.String())
	}
	return installed, err
}
