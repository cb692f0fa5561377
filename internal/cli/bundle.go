package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/bundles"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const groupTeams = "Teams"

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "bundle",
			Category:    groupTeams,
			Usage:       "share a policy layer as a signed OPA bundle",
			Description: example("skillgate bundle keygen team", "skillgate bundle build --key team.key", "skillgate bundle pull bundle.tar.gz --key team.pub"),
			Subcommands: []*cli.Command{bundleKeygenCommand(), bundleBuildCommand(), bundlePullCommand()},
		}
	})
}

func bundleKeygenCommand() *cli.Command {
	return &cli.Command{
		Name:        "keygen",
		Usage:       "make a key to sign bundles, NAME.key, and one to verify them, NAME.pub",
		ArgsUsage:   "NAME",
		Description: example("skillgate bundle keygen team"),
		Action:      bundleKeygen,
	}
}

func bundleKeygen(c *cli.Context) error {
	if c.NArg() != 1 {
		return usageError(c, errors.New("give one name for the pair of keys"), false)
	}
	private, public, err := bundles.NewKeyPair()
	if err != nil {
		return err
	}
	privatePath, publicPath := c.Args().First()+".key", c.Args().First()+".pub"
	if err := createNew(privatePath, private, 0o600); err != nil {
		return err
	}
	if err := createNew(publicPath, public, 0o644); err != nil {
		return errors.Join(err, os.Remove(privatePath))
	}
	printf(textOut(c), "Wrote %s, which stays secret, and %s, which each machine needs.\n", privatePath, publicPath)
	return nil
}

func createNew(path, text string, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func bundleBuildCommand() *cli.Command {
	return &cli.Command{
		Name:        "build",
		Usage:       "check a layer, and write it as a signed bundle",
		ArgsUsage:   "[LAYER]",
		Description: "LAYER is a folder or a policy file; the default is the project's.\n\n" + example("skillgate bundle build team-policy --key team.key --revision 42"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "key", Usage: "sign with the private key in this PEM `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "revision", Usage: "`NUMBERS` joined by dots, higher than in any earlier bundle", DefaultText: "the time, in UTC"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "bundle.tar.gz", Usage: "write to `FILE`", TakesFile: true},
			jsonFlag(),
		},
		Action: bundleBuild,
	}
}

func bundleBuild(c *cli.Context) error {
	if c.NArg() > 1 || c.String("key") == "" {
		return usageError(c, errors.New("give --key and at most one layer"), false)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	key, err := bundles.ReadPrivateKey(c.String("key"))
	if err != nil {
		return err
	}
	revisionText := c.String("revision")
	if !c.IsSet("revision") {
		revisionText = bundles.RevisionAt(time.Now())
	}
	revision, err := bundles.ParseRevision(revisionText)
	if err != nil {
		return err
	}
	location := core.Location{Path: c.Args().First(), Named: true}
	if location.Path == "" {
		location.Path = filepath.Join(w.root, policy.FolderName)
	}
	source, err := location.Read()
	if err == nil {
		_, err = w.checkBundled(source, location.Place, terminal.SafeWriter(c.App.ErrWriter))
	}
	if err != nil {
		return err
	}
	archive, err := bundles.Build(source, revision, key)
	if err != nil {
		return fmt.Errorf("no bundle was written: %w", err)
	}
	if err := textfile.Replace(c.String("output"), archive, 0o644); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Path     string `json:"path"`
			Revision string `json:"revision"`
		}{c.String("output"), revision.String()})
	}
	printf(textOut(c), "Wrote revision %s to %s.\n", revision, c.String("output"))
	return nil
}

// checkBundled loads a layer as the engine would, and prints its warnings.
func (w *workspace) checkBundled(source policy.Source, place func(file string) string, warnings io.Writer) (*evaluator.Layer, error) {
	builtIn, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	layer, err := builtIn.Compile(source, place, w.environment.Variables.Home())
	if err != nil {
		return nil, err
	}
	printWarnings(warnings, layer.Warnings)
	return layer, layer.Policy.NeedsVersion2()
}

func printWarnings(out io.Writer, warnings policy.Problems) {
	for _, warning := range warnings {
		printf(out, "skillgate: warning: %s\n", warning)
	}
}
