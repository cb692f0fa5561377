package transcript

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
)

// Log is the transcript of a session, with those of its sub-agents.
type Log struct {
	// Paths has the session's own first.
	Paths []string
	Bytes int64

	head
	modified time.Time
}

// head is what the first lines of a transcript say.
type head struct {
	host, session string
	// thread names the agent whose transcript it is, and parent the one that started it, if any.
	thread, parent string
	// cwd is empty unless it is absolute.
	cwd     string
	started time.Time
}

// childFolder is where Claude Code keeps the transcripts of sub-agents, in a folder named as their parent's.
const childFolder = "subagents"

// Find lists the sessions in files and folders, in the order in which they started.
func (r *Reader) Find(named []string) ([]*Log, error) {
	logs, err := r.find(named)
	if err == nil && len(logs) == 0 {
		return nil, fmt.Errorf("there is no .jsonl or .jsonl.zstd file in %s", strings.Join(named, ", "))
	}
	return logs, err
}

// Discover lists the sessions that started in a project, from the folders where the hosts keep them.
func (r *Reader) Discover(project string, env places.Environment) ([]*Log, error) {
	var searched, present []string
	for _, host := range places.Hosts {
		for _, folder := range host.TranscriptFolders(env) {
			searched = append(searched, folder)
			if _, err := os.Stat(folder); err == nil {
				present = append(present, folder)
			}
		}
	}
	logs, err := r.find(present)
	if err != nil {
		return nil, err
	}
	logs = slices.DeleteFunc(logs, func(log *Log) bool { return !log.isIn(project) })
	if len(logs) == 0 {
		return nil, fmt.Errorf("no session in %s started in %s: name the transcripts, as files or folders", cmp.Or(strings.Join(searched, ", "), "the home folder"), project)
	}
	return logs, nil
}

// isIn reports whether the session started in a folder, or below it.
func (l *Log) isIn(folder string) bool {
	if l.cwd == "" {
		return false
	}
	_, isInside := paths.Rel(folder, paths.Real(paths.Clean(l.cwd)))
	return isInside
}

func (r *Reader) find(named []string) ([]*Log, error) {
	var logs []*Log
	seen := map[string]bool{}
	walk := func(place string) error {
		return filepath.WalkDir(place, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil && path == place:
				return err
			case err != nil:
				// Loading it will say what is wrong, and the other folders are still read.
				logs = append(logs, &Log{Paths: []string{path}})
			case entry.IsDir(), seen[path], path != place && !isLog(path):
			default:
				seen[path] = true
				logs = append(logs, r.describe(path))
			}
			return nil
		})
	}
	for _, place := range named {
		place, err := filepath.EvalSymlinks(place)
		if err == nil {
			err = walk(place)
		}
		if err != nil {
			return nil, err
		}
		_ = walk(filepath.Join(strings.TrimSuffix(place, ".jsonl"), childFolder)) // Most sessions have none.
	}
	slices.SortStableFunc(logs, func(a, b *Log) int { return cmp.Or(a.started.Compare(b.started), a.modified.Compare(b.modified)) })
	return joinChildren(logs), nil
}

func isLog(path string) bool {
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(path, ".zstd"), ".zst")) == ".jsonl"
}

// describe reads no more of a file than tells whose session it is.
func (r *Reader) describe(path string) *Log {
	b := r.newBuilder(&Session{}, path)
	b.readFile(func() bool { return b.head.session != "" && b.at.Cwd != "" })
	log := &Log{Paths: []string{path}, head: b.head}
	log.started = b.at.Time
	if info, err := os.Stat(path); err == nil {
		log.Bytes = info.Size()
		log.modified = info.ModTime()
	}
	return log
}

// joinChildren moves the transcript of each sub-agent into its session's, if that is there.
func joinChildren(logs []*Log) (sessions []*Log) {
	type key struct{ host, thread string }
	owners := map[key]*Log{}
	for _, log := range logs {
		if log.parent != "" {
			continue
		}
		// A resumed session of Claude Code starts with the id of the one before, and has its own in the file's name.
		owners[key{log.host, strings.TrimSuffix(filepath.Base(log.Paths[0]), ".jsonl")}] = log
		if owners[key{log.host, log.thread}] == nil {
			owners[key{log.host, log.thread}] = log
		}
	}
	for _, log := range logs {
		owner := owners[key{log.host, log.parent}]
		if log.parent == "" || owner == nil {
			sessions = append(sessions, log)
			continue
		}
		owner.Paths = append(owner.Paths, log.Paths...)
		owner.Bytes += log.Bytes
		owners[key{log.host, log.thread}] = owner
	}
	return sessions
}
