package shell

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWhichCallsOutlastTheirLine(t *testing.T) {
	for line, want := range map[string]string{
		"job":                               "",
		"job &":                             "background",
		"(job &); ls":                       "background",
		"job & wait":                        "",
		"for i in 1 2; do job & done; wait": "",
		"job & (other & wait) &":            "background",
		"job & sh -c wait":                  "background",
		"(job & wait) &":                    "background",
		"job & wait $!":                     "",
		"job & sleep 1 & wait $!":           "background",
		"job & top & kill $!":               "background",
		"job & sleep 2; kill -0 $!":         "background",
		"job & a=$!; ls & b=$!; wait $a $b": "",
		"job & a=$!; ls & wait $a; wait $!": "",
		"for i in 1 2; do job & p+=($!); done; for i in ${p[@]}; do wait $i; done":  "",
		"for i in 1 2; do job & p[$i]=$!; done; for i in ${p[@]}; do wait $i; done": "",
		`for i in 1 2; do job & p="$p $!"; done; for i in $p; do wait $i; done`:     "",
		"pwsh -c 'Start-Process job'":           "submitted",
		"pwsh -c 'Start-Process job -Wait'":     "",
		"nohup job":                             "",
		"setsid job & wait":                     "submitted",
		"screen -dmS name job":                  "submitted",
		"sbatch -t 5 --wrap job":                "submitted",
		"sbatch -W --wrap job":                  "",
		"echo job | qsub -W block=true":         "",
		"echo job | qsub -W depend=afterok:1":   "submitted",
		"qsub -Wblock=true -- job":              "",
		"qsub -b y -cwd nice job":               "submitted",
		"echo job | qsub -i in -R y -now n":     "submitted",
		"echo job | sbatch --prefer fast":       "submitted",
		"srun --jobid 3 -W 5 job":               "",
		"bsub -E true -sp 5 job":                "submitted",
		"bsub -ISs job":                         "",
		"bsub -R 'rusage[mem=4]' -o log.%J job": "submitted",
	} {
		analysis, err := Analyze(Request{Command: line, Cwd: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(analysis.Calls, func(call *Call) bool { return call.Program == "job" })
		if i < 0 || analysis.Calls[i].Detached != want {
			t.Errorf("%s: the call at %d is not detached as %q", line, i, want)
		}
	}
}

func TestLiteralWords(t *testing.T) {
	for command, want := range map[string][]string{
		"sh  a.sh -q=1": {"sh", "a.sh", "-q=1"}, `sh a.sh 'x y' "z"`: {"sh", "a.sh", "x y", "z"},
		"sh a.sh > log": nil, "a | b": nil, "sh a.sh *.fq": nil, "sh a.sh $X": nil, "a &": nil, "sh 'a": nil,
	} {
		if got := LiteralWords(command); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAJobScriptHasTheLanguageOfItsFirstLine(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "job"), []byte("#!/usr/bin/env python3\nimport pysam\nprint(pysam)\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	analysis, err := Analyze(Request{Command: "sbatch job", Cwd: dir})
	if err != nil || analysis.Unparsed != "" || len(analysis.Code) != 1 {
		t.Errorf("%+v, %v", analysis, err)
	}
}
