//go:build faults && linux

package faults

import (
	"bytes"
	"database/sql"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// ownDisk puts the state folder on a small file system.
func (r *rig) ownDisk() {
	r.must(os.MkdirAll(r.state, 0o700))
	r.must(syscall.Mount("tmpfs", r.state, "tmpfs", 0, "size=16m,mode=700"))
	r.t.Cleanup(func() {
		r.stopEngine()
		_ = syscall.Unmount(r.state, syscall.MNT_DETACH)
	})
}

func (r *rig) database() string { return r.state + "/" + store.FileName }

func TestAFullDisk(t *testing.T) {
	onBothPaths(t, func(t *testing.T, r *rig) {
		r.ownDisk()
		r.want(r.before("check", "make check"), false, "")
		if os.WriteFile(r.state+"/filler", make([]byte, 32<<20), 0o600) == nil {
			t.Fatal("the disk is not full")
		}
		// Space that the store holds already may take a few more rows.
		var passed []string
		for i := 0; ; i++ {
			command := r.before(strconv.Itoa(i), "ls")
			if _ = command.Run(); replyOf(command).denied || i == 2000 {
				break
			}
			passed = append(passed, strconv.Itoa(i))
		}
		r.want(r.before("full", "ls"), true, "free space")
		r.want(r.after("check", "make check"), false, "engine.error")
		r.must(os.Remove(r.state + "/filler"))
		r.want(r.before("push", "git push"), true, "rule.tested")
		recorded := r.recorded()
		for _, id := range passed {
			if len(recorded["tool.before "+id]) != 1 {
				t.Errorf("call %s passed and is not recorded", id)
			}
		}
	})
}

func TestAReadOnlyStore(t *testing.T) {
	onBothPaths(t, func(_ *testing.T, r *rig) {
		r.ownDisk()
		r.passCheck()
		r.stopEngine()
		// The engine may take a moment to close its files.
		for syscall.Mount("", r.state, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, "") == syscall.EBUSY {
			time.Sleep(10 * time.Millisecond)
		}
		r.want(r.before("a", "git push"), true, "writable")
		r.want(r.call("b", "Read", map[string]string{"file_path": r.project + "/main.go"}, false, ""), false, "engine.error")
		r.must(syscall.Mount("", r.state, "", syscall.MS_REMOUNT, ""))
		r.want(r.before("c", "git push"), false, "")
		r.recorded()
	})
}

func TestALockedStore(t *testing.T) {
	onBothPaths(t, func(t *testing.T, r *rig) {
		r.passCheck()
		db, err := sql.Open("sqlite", r.database()+"?_pragma=busy_timeout(60000)&_txlock=immediate")
		r.must(err)
		defer db.Close()
		lock, err := db.BeginTx(t.Context(), nil)
		r.must(err)
		r.deadline = 6 * time.Second
		r.want(r.before("a", "git push"), true, "lock")
		r.must(lock.Rollback())
		r.deadline = time.Minute
		r.want(r.before("b", "git push"), false, "")
		r.recorded()
	})
}

func TestACorruptStoreIsKeptAndTheWayOutWorks(t *testing.T) {
	for name, spoil := range map[string]func([]byte) []byte{
		"header": func(content []byte) []byte { return append([]byte("this is no database"), content[19:]...) },
		"pages": func(content []byte) []byte {
			return append(content[:4096], bytes.Repeat([]byte{0xAA}, len(content)-4096)...)
		},
		"cut": func(content []byte) []byte { return content[:5000] },
	} {
		t.Run(name, func(t *testing.T) {
			onBothPaths(t, func(t *testing.T, r *rig) {
				hook := r.hook
				r.hook = inProcess
				r.passCheck()
				r.hook = hook
				content, err := os.ReadFile(r.database())
				r.must(err)
				spoilt := spoil(content)
				r.must(os.WriteFile(r.database(), spoilt, 0o600))
				r.want(r.before("a", "ls"), true, "move it")
				if now, _ := os.ReadFile(r.database()); !bytes.Equal(now, spoilt) {
					t.Error("the damaged store was changed")
				}
				r.must(r.command("skillgate", "off").Run())
				r.want(r.before("b", "ls"), false, "")
				r.must(r.command("skillgate", "on").Run())
				for _, suffix := range []string{"", "-wal", "-shm"} {
					_ = os.Rename(r.database()+suffix, r.home+"/damaged"+suffix)
				}
				r.want(r.before("c", "git push"), true, "rule.tested")
				if len(r.recorded()["tool.before c"]) != 1 {
					t.Error("the new store lacks the decision")
				}
			})
		})
	}
}
