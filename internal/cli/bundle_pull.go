package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/bundles"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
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
			&cli.StringSliceFlag{Name: "secret", Usage: "trust the shared secret in this `FILE`, for HS256, HS384 or HS512", TakesFile: true},
			&cli.StringFlag{Name: "scope", Usage: "take only a bundle that is signed for this `SCOPE`", DefaultText: "any"},
			&cli.StringFlag{Name: "layer", Value: policy.User, Usage: "install as this `LAYER`: user or system"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print nothing if the bundle is installed already"},
			jsonFlag(),
		},
		Action: bundlePull,
	}
}

func bundlePull(c *cli.Context) error {
	if c.NArg() != 1 || len(c.StringSlice("key"))+len(c.StringSlice("secret")) == 0 {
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
	case installed.Repaired:
		printf(textOut(c), "Repaired %s, which was damaged or changed, with revision %s.\n", installed.Path, installed.Revision)
	case installed.Changed:
		printf(textOut(c), "Installed revision %s in %s.\n", installed.Revision, installed.Path)
	case !c.Bool("quiet"):
		printf(textOut(c), "Revision %s is installed already.\n", installed.Revision)
	}
	return nil
}

// trustedKeys reads the files that --key and --secret name.
func trustedKeys(c *cli.Context) (keys []signed.Key, err error) {
	for _, path := range c.StringSlice("key") {
		key, err := bundles.ReadPublicKey(path)
		if err != nil {
			return nil, fmt.Errorf("%w; for a shared secret, use --secret", err)
		}
		keys = append(keys, key.Key)
	}
	for _, path := range c.StringSlice("secret") {
		secrets, err := bundles.ReadSecret(path)
		if err != nil {
			return nil, err
		}
		keys = append(keys, secrets...)
	}
	return keys, nil
}

func (w *workspace) pull(c *cli.Context, dir string) (none bundles.Installed, err error) {
	keys, err := trustedKeys(c)
	if err != nil {
		return none, err
	}
	archive, err := bundles.Fetch(c.Context, c.Args().First(), strings.TrimSpace(w.environment.Variables["SKILLGATE_BUNDLE_TOKEN"]))
	if err != nil {
		return none, err
	}
	bundle, err := signed.Read(archive, keys...)
	if err != nil {
		return none, err
	}
	if c.IsSet("scope") && bundle.Scope != c.String("scope") {
		return none, fmt.Errorf("it is signed for the scope %q, not %q", bundle.Scope, c.String("scope"))
	}
	var warnings strings.Builder
	layer, err := w.checkBundled(bundle.Layer, func(file string) string { return file }, &warnings)
	if err != nil {
		return none, err
	}
	printWarnings(&warnings, core.Location{Name: c.String("layer")}.Unheeded(layer.Policy))
	installed, err := bundles.Install(bundle, dir, keys)
	// On a schedule, a warning is given once and not at every run.
	if installed.Changed {
		fmt.Fprint(terminal.SafeWriter(c.App.ErrWriter), warnings.String())
	}
	return installed, err
}
