package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/starter"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// initRego sets a layer up for stock OPA and Regal, or brings its copy of the library up to date. It lists what it changed.
func initRego(c *cli.Context) ([]string, error) {
	if !c.Bool("rego") {
		return nil, nil
	}
	w, err := newWorkspace(c)
	if err != nil {
		return nil, err
	}
	dir, err := w.regoFolder(c)
	if err != nil {
		return nil, err
	}
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	return starter.WriteRego(dir, bundle.LibraryFiles())
}

// onlyInitRego leaves policy.json and the hosts alone, so that it can be run again after each update of skillgate.
func onlyInitRego(c *cli.Context) error {
	changed, err := initRego(c)
	if err != nil {
		return err
	}
	if err := printChanged(c, changed); err != nil || c.Bool("json") || len(changed) == 0 {
		return err
	}
	fmt.Fprintln(textOut(c), "`skillgate test` runs the layer's tests, and so does `opa test --ignore 'policy*.json'` on its folder.")
	return nil
}

func (w *workspace) regoFolder(c *cli.Context) (string, error) {
	userDir := w.environment.Variables.UserLayerDir()
	switch {
	case c.Args().Present():
		return "", errors.New("init takes no argument; name a layer's folder with --policy")
	case w.environment.Policy != "":
		return w.environment.Policy, nil
	case !c.Bool("user"):
		return filepath.Join(w.root, policy.FolderName), nil
	case userDir == "":
		return "", errors.New("the user layer has no folder: set HOME, or on Windows USERPROFILE")
	}
	return userDir, nil
}
