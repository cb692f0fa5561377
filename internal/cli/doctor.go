package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "doctor",
			Category:    groupSetUp,
			Usage:       "check that the hooks of each host work, and say how to fix them",
			Description: "It sends one harmless call through each installed hook. The exit status is 1 if there is a problem.\n\n" + example("skillgate doctor"),
			Flags:       []cli.Flag{&cli.StringSliceFlag{Name: "host", Usage: "check this `HOST` alone: " + hostNames()}, policyFlag(), jsonFlag()},
			Action:      doctor,
		}
	})
}

type doctorReport struct {
	OK       bool           `json:"ok"`
	Layers   []input.Layer  `json:"layers"`
	Notes    []string       `json:"notes,omitempty"`
	Store    string         `json:"store,omitempty"`
	Resident residentReport `json:"resident"`
	Hosts    []hostReport   `json:"hosts"`
	// NoRule says that no layer has one. That is no problem: the built-in gates still apply.
	NoRule bool `json:"noRule,omitempty"`
	// GitHook is the file through which git's pre-push hook calls skillgate, if one does.
	GitHook string `json:"gitHook,omitempty"`
	// Judge is the router's model, if one is configured and answered a trial.
	Judge string `json:"judge,omitempty"`
	// Shipping is set if the ledger goes to a team's copy.
	Shipping *shippingReport `json:"shipping,omitempty"`
	// Problems are those that concern no single host.
	Problems []hosts.Problem `json:"problems"`
}

type hostReport struct {
	Name string `json:"name"`
	// Files are those that install the hook.
	Files    []string        `json:"files"`
	Answers  bool            `json:"answers"`
	LastSeen time.Time       `json:"lastSeen,omitzero"`
	Problems []hosts.Problem `json:"problems"`
	Witness  bool            `json:"witness"`
	// NoWitness is no problem of the gates: without the witness, fewer runs count.
	NoWitness *hosts.Problem `json:"noWitness,omitempty"`
}

func doctor(c *cli.Context) error {
	chosen, err := chosenHosts(c)
	if err != nil {
		return err
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	report := doctorReport{Layers: []input.Layer{}, Hosts: []hostReport{}, Problems: []hosts.Problem{}}
	checkHosts := func(s *store.Store) {
		for _, host := range chosen {
			if setup := host.Inspect(hosts.Target{Root: w.root, Variables: w.environment.Variables}); setup.Found || c.IsSet("host") {
				report.Hosts = append(report.Hosts, checkHost(c.Context, w, s, host, setup))
			}
		}
	}
	if lock := w.storeLock(c.Context); lock != nil {
		report.problem("The store is locked: "+lock.Error(), "Close that program, and run this again.")
		checkHosts(nil)
	} else {
		err = w.withEngine(c.Context, func(engine *core.Engine) error {
			report.checkEngine(c.Context, w, engine)
			checkHosts(engine.Store())
			return nil
		})
	}
	if err != nil {
		if report.problem("The store fails: "+err.Error(), "Repair it, or set SKILLGATE_HOME to another folder."); report.Store == "" {
			checkHosts(nil)
		}
	}
	report.checkGitHook(c.Context, w)
	report.checkJudge(c.Context, w)
	if len(report.Hosts) == 0 && report.GitHook == "" {
		report.problem("No host was found.", "Run `skillgate init --host HOST`, with one of "+hostNames()+".")
	}
	report.NoRule = lacksRules(w.environment, w.root)
	report.Resident = residentState(w.environment.Variables)
	report.OK = len(report.Problems) == 0 && !slices.ContainsFunc(report.Hosts, func(host hostReport) bool { return len(host.Problems) > 0 })
	if c.Bool("json") {
		err = printJSON(c, report)
	} else {
		report.print(textOut(c))
	}
	if err == nil && !report.OK {
		return exitStatus(1)
	}
	return err
}

func (r *doctorReport) problem(what, cure string) {
	r.Problems = append(r.Problems, hosts.Problem{What: what, Cure: cure})
}

func (r *doctorReport) checkEngine(ctx context.Context, w *workspace, engine *core.Engine) {
	r.Store = engine.Store().Location()
	outcome := engine.Decide(ctx, w.statusRequest(""))
	if outcome.Failure != nil {
		r.problem("The engine fails: "+outcome.Failure.Cause, "Remove that cause; `skillgate check` and `skillgate audit verify` help to find it.")
	}
	r.Layers, r.Notes = append(r.Layers, outcome.Input.Layers...), w.layerNotes(outcome)
	for _, layer := range r.Layers {
		if layer.Error != "" {
			r.problem("The "+layer.Name+" policy does not load: "+layer.Error, "Correct it, and run `skillgate check`.")
		}
	}
	r.checkShipping(ctx, engine.Store(), outcome)
	if by := outcome.Input.Settings.Off; by != "" {
		r.problem("The gates are switched off by "+by+explain.ExceptLocked(r.Layers)+".", "Run `skillgate on`.")
	}
}

// checkHost takes a nil store if none could be opened.
func checkHost(ctx context.Context, w *workspace, s *store.Store, host hosts.Host, setup hosts.Setup) hostReport {
	report := hostReport{Name: host.Name(), Files: []string{}, Problems: append([]hosts.Problem{}, setup.Problems...), Answers: s != nil && len(setup.Hooks) > 0}
	for _, installed := range setup.Hooks {
		report.Files = append(report.Files, installed.File)
		if s == nil {
			continue
		}
		if problem := probe(ctx, w, s, host, installed); problem != nil {
			report.Problems, report.Answers = append(report.Problems, *problem), false
		}
	}
	if len(setup.Hooks) > 0 {
		report.NoWitness = checkWitness(ctx, w, setup)
		report.Witness = report.NoWitness == nil
	}
	switch count := len(setup.Hooks); {
	case count == 0:
		report.Problems = append(report.Problems, hosts.Problem{What: "No hook is installed.", Cure: hosts.InitCure(host.Name(), false)})
	case count > 1 && !setup.RunsOnce:
		report.Problems = append(report.Problems, hosts.Problem{
			What: "The hook is installed more than once, so each call is judged and counted more than once.",
			Cure: "Run `skillgate uninstall --host " + host.Name() + "`, with or without --user.",
		})
	}
	if s != nil {
		// A store that cannot be read has failed the probe.
		if at, _ := s.LastSeen(ctx, host.Name()); at != 0 {
			report.LastSeen = time.UnixMilli(at)
		}
	}
	return report
}

func checkWitness(ctx context.Context, w *workspace, setup hosts.Setup) *hosts.Problem {
	own, err := witness.New(w.environment.Variables)
	if err != nil {
		return &hosts.Problem{What: err.Error() + "."}
	}
	if setup.NoWitness != nil {
		return setup.NoWitness
	}
	if err := own.Try(ctx); err != nil {
		return &hosts.Problem{What: "A trial failed: " + err.Error() + ".", Cure: "Install skillgate and skillgate-hook of one version, in one folder."}
	}
	return nil
}

func (r *doctorReport) print(out io.Writer) {
	printProblems := func(problems []hosts.Problem) {
		for _, problem := range problems {
			printf(out, "  problem: %s\n      fix: %s\n", problem.What, problem.Cure)
		}
	}
	var layers []string
	for _, layer := range r.Layers {
		layers = append(layers, describeLayer(layer))
	}
	printf(out, "Policy:   %s\nStore:    %s\nResident: %s\n", cmp.Or(strings.Join(layers, "; "), "the built-in gates alone"), cmp.Or(r.Store, "none"), r.Resident.String())
	if r.Shipping != nil {
		printf(out, "Shipping: %s\n", r.Shipping)
	}
	if r.GitHook != "" {
		printf(out, "Git hook: %s\n", r.GitHook)
	}
	if r.Judge != "" {
		printf(out, "Judge:    %s answers a trial\n", r.Judge)
	}
	for _, note := range r.Notes {
		printf(out, "Note:     %s\n", note)
	}
	if r.NoRule {
		fmt.Fprintln(out, noRule)
	}
	printProblems(r.Problems)
	for _, host := range r.Hosts {
		fmt.Fprintln(out, host.Name)
		for _, file := range host.Files {
			printf(out, "  installed in %s\n", file)
		}
		if host.Answers {
			fmt.Fprintln(out, "  the hook answers a test call")
		}
		if host.Witness {
			fmt.Fprintln(out, "  a piped check counts: the witness sees its exit status")
		}
		if lack := host.NoWitness; lack != nil {
			printf(out, "  a piped check does not count, since no witness sees its exit status: %s\n", strings.TrimSpace(lack.What+" "+lack.Cure))
		}
		if host.LastSeen.IsZero() {
			fmt.Fprintln(out, "  not yet seen working")
		} else {
			printf(out, "  last seen working %s\n", host.LastSeen.Format(time.RFC3339))
		}
		printProblems(host.Problems)
	}
	if r.OK {
		fmt.Fprintln(out, "No problem was found.")
	}
}
