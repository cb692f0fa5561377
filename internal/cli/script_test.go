package cli

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillgate-dev/skillgate/internal/store"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"skillgate": func() { os.Exit(Main(os.Args)) }})
}

// TestScripts runs each file of testdata/script in a folder of its own, with a scratch home and store.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("SKILLGATE_HOME", filepath.Join(home, "state"))
			env.Setenv("SKILLGATE_DEADLINE_MS", "60000")
			return os.Mkdir(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "expand": expand, "capture": capture, "sparse": sparse, "lock": lockStore, "judge": serveJudge},
	})
}

// exits runs a program and checks its exact status: exits 2 skillgate decide
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, is := err.(interface{ ExitCode() int })
		if !is {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// sparse makes a file so long that no machine hashes it in time: sparse data/x.bin
func sparse(ts *testscript.TestScript, _ bool, files []string) {
	ts.Check(os.Truncate(ts.MkAbs(files[0]), 4<<40))
}

// lockStore holds the store's lock until the script ends, after some statements: lock 'BEGIN EXCLUSIVE'
func lockStore(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", filepath.Join(ts.Getenv("SKILLGATE_HOME"), store.FileName))
	ts.Check(err)
	ts.Defer(func() { _ = db.Close() })
	_, err = db.ExecContext(context.Background(), args[0])
	ts.Check(err)
}

// expand replaces variables such as $WORK in files: expand events.jsonl
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		text := os.Expand(ts.ReadFile(file), func(name string) string { return filepath.ToSlash(ts.Getenv(name)) })
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o600))
	}
}

// capture sets a variable to a pattern's first group in the last output: capture ID '"id":"(\w+)"'
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output has no match of %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
