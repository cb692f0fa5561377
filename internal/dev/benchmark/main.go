// Benchmark measures skillgate against its speed targets, and prints the tables of docs/performance.md.
// On Windows it measures only a hook call. Otherwise it needs Linux, git, npm and 2 GiB in the temporary folder. From the repository's root:
//
//	go run ./internal/dev/benchmark [-only day,hook,embedded,pin,pipeline,tree,memory,route,witness]
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// row is one line of a table. One without a target is there for comparison.
type row struct {
	work, measured, target string
	met                    bool
}

var parts = []struct {
	name    string
	measure func(*lab) []row
}{{"day", measureDay}, {"hook", measureHook}, {"embedded", measureEmbedded}, {"pin", measurePin}, {"pipeline", measurePipeline}, {"tree", measureTree}, {"memory", measureMemory}, {"route", measureRoute}, {"witness", measureWitness}}

func main() {
	only := flag.String("only", "", "measure only these `parts`, separated by commas: day, hook, embedded, pin, pipeline, tree, memory, route, witness")
	built := flag.String("built", "", "take skillgate, skillgate-hook and empty from this `folder`")
	flag.Parse()
	if err := run(*only, *built); err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

// failure carries an error up from must, past the clean-up of whatever was being measured.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func run(only, built string) (err error) {
	defer func() {
		cause := recover()
		if failed, is := cause.(failure); is {
			err = failed
		} else if cause != nil {
			panic(cause)
		}
	}()
	machine := describeMachine()
	l := &lab{dir: must(os.MkdirTemp("", "bench"))}
	defer os.RemoveAll(l.dir)
	if built == "" {
		l.build()
	} else {
		l.useBuilt(built)
	}
	if runtime.GOOS == "windows" {
		printTables(machine, measureWindows(l))
		return nil
	}
	var rows []row
	for _, part := range parts {
		if only == "" || slices.Contains(strings.Split(only, ","), part.name) {
			took := timed(func() { rows = append(rows, part.measure(l)...) })
			fmt.Fprintf(os.Stderr, "measured %s in %.0f s\n", part.name, took.Seconds())
		}
	}
	if rows == nil {
		return fmt.Errorf("-only %s names no part", only)
	}
	printTables(machine, rows)
	return nil
}

func describeMachine() string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("%d cores, windows/%s, %s.", runtime.NumCPU(), runtime.GOARCH, runtime.Version())
	}
	processor := regexp.MustCompile(`model name\s*: (.*)|$`).FindSubmatch(must(os.ReadFile("/proc/cpuinfo")))[1]
	load, _, _ := strings.Cut(string(must(os.ReadFile("/proc/loadavg"))), " ")
	return fmt.Sprintf("%d cores of %s, %s/%s, %s; load average %s at the start.", runtime.NumCPU(), processor, runtime.GOOS, runtime.GOARCH, runtime.Version(), load)
}

func printTables(machine string, rows []row) {
	fmt.Print(machine, "\n\n| Work | Measured | Target | Met |\n|---|---|---|---|\n")
	for _, r := range rows {
		if r.target != "" {
			fmt.Printf("| %s | %s | %s | %s |\n", r.work, r.measured, r.target, map[bool]string{true: "yes", false: "**no**"}[r.met])
		}
	}
	fmt.Print("\n| Without a target | Measured |\n|---|---|\n")
	for _, r := range rows {
		if r.target == "" {
			fmt.Printf("| %s | %s |\n", r.work, r.measured)
		}
	}
}
