//go:build faults && linux

package faults

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

var kills = flag.Int("kills", 300, "how many processes to kill")

// killEngines kills this rig's resident engines, and reports whether there was one.
func (r *rig) killEngines() (killed bool) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		arguments, _ := os.ReadFile(process + "/cmdline")
		if pid, _ := strconv.Atoi(filepath.Base(process)); bytes.Contains(arguments, []byte("\x00serve\x00")) && bytes.Contains(arguments, []byte(r.home)) {
			killed = syscall.Kill(pid, syscall.SIGKILL) == nil || killed
		}
	}
	return killed
}

// A proof is never given in this test, so every push must be denied, and ten deploys at most may pass.
func TestKillAtRandomPoints(t *testing.T) {
	r := newRig(t, throughResident)
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{"git push", "deploy", "ls"}
	acknowledged := map[string]bool{}
	// usual is how long a call has lately taken, so that the kills spread over all of one.
	usual := map[int]time.Duration{}
	done, deploys := map[string]int{}, 0
	for i := 0; done["hook"]+done["engine"] < *kills; i++ {
		id, line, way := strconv.Itoa(i), lines[random.IntN(len(lines))], random.IntN(3)
		if r.hook = throughResident; way == 0 {
			r.hook = inProcess
		}
		if way != 0 && random.IntN(2) == 0 {
			r.want(r.before("warm"+id, "true"), false, "")
			way += 2
		}
		command, began := r.before(id, line), time.Now()
		r.must(command.Start())
		if usual[way] > 0 && i%10 != 0 {
			time.Sleep(time.Duration(random.Float64() * 1.1 * float64(usual[way])))
			if way%2 == 0 && way > 0 && r.killEngines() {
				done["engine"]++
			} else {
				_ = command.Process.Kill()
			}
			_ = command.Wait()
		} else {
			_ = command.Wait()
			usual[way] = time.Since(began)
		}
		switch got := replyOf(command); {
		case !got.answered:
			done["hook"]++
		case line == "git push" && !got.denied, line == "ls" && got.denied:
			t.Fatalf("%s got %+v", line, got)
		default:
			if acknowledged[id] = got.denied; line == "deploy" && !got.denied {
				deploys++
			}
		}
	}
	recorded := r.recorded()
	for id, denied := range acknowledged {
		if effects := recorded["tool.before "+id]; len(effects) != 1 || (effects[0] == "deny") != denied {
			t.Errorf("call %s was answered with denied=%v, and recorded as %v", id, denied, effects)
		}
	}
	if t.Logf("killed %v; %d decisions acknowledged", done, len(acknowledged)); deploys > 10 || done["engine"] == 0 || done["hook"] == 0 {
		t.Errorf("%d deploys passed", deploys)
	}
}

func TestFiftyHooksAtOnce(t *testing.T) {
	onBothPaths(t, func(t *testing.T, r *rig) {
		commands := make([]*exec.Cmd, 50)
		for i := range commands {
			commands[i] = r.before(strconv.Itoa(i), "deploy")
			r.must(commands[i].Start())
		}
		allowed := 0
		for _, command := range commands {
			_ = command.Wait()
			if got := replyOf(command); !got.denied {
				allowed++
			} else if !bytes.Contains([]byte(got.text), []byte("rule.few")) {
				t.Errorf("got %+v", got)
			}
		}
		if rows := len(r.recorded()); allowed != 10 || rows != len(commands) {
			t.Errorf("%d calls passed and %d were recorded, want 10 and 50", allowed, rows)
		}
	})
}

func TestAClockThatJumps(t *testing.T) {
	r := newRig(t, inProcess)
	var events bytes.Buffer
	send := func(name, line string, at time.Time) {
		fmt.Fprintf(&events, `{"event": %q, "session": "s", "cwd": %q, "time": %q, "call": %q, "tool": {"kind": "shell", "command": %q}, "result": {"ok": true}}`+"\n",
			name, r.project, at.Format(time.RFC3339), line+at.Format("2006"), line)
	}
	now := time.Now()
	ahead := now.AddDate(30, 0, 0)
	for _, step := range []struct {
		name, line string
		at         time.Time
	}{
		{"tool.before", "ls", now}, {"session.start", "", ahead}, {"tool.before", "make check", ahead}, {"tool.after", "make check", ahead},
		{"tool.before", "git push", ahead}, {"session.end", "", ahead}, {"tool.before", "git push", now}, {"tool.before", "git push", time.Unix(0, 0)},
	} {
		send(step.name, step.line, step.at)
	}
	decide := r.command("skillgate", "decide")
	decide.Stdin = &events
	_ = decide.Run()
	recorded := r.recorded()
	for call, want := range map[string]string{
		"ls" + now.Format("2006"): "[allow]", "git push" + ahead.Format("2006"): "[allow]", "git push" + now.Format("2006"): "[deny]", "git push1970": "[deny]",
	} {
		if got := fmt.Sprint(recorded["tool.before "+call]); got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
}
