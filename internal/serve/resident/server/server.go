// Package server is the life of a resident engine: it answers on a socket, and leaves when it is no longer wanted.
package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skillgate-dev/skillgate/internal/serve/resident"
)

// Engine is what a Server serves.
type Engine interface {
	// Answer handles a hook or an event, by the request's deadline.
	Answer(context.Context, resident.Request) resident.Reply
	// Outdated reports that the engine must answer no more, as when its store was replaced. It is asked before each request.
	Outdated() bool
	// Busy reports work that no request waits for.
	Busy() bool
}

// Server serves one socket.
type Server struct {
	Engine Engine
	// Listener is open on Socket.
	Listener resident.Listener
	Socket   string
	// Needs are further paths. The server leaves when one of them, or its socket, is removed or replaced.
	Needs []string
	// Idle is how long it stays without a request.
	Idle time.Duration

	leave    context.CancelFunc
	started  time.Time
	requests atomic.Int64
	lastUsed atomic.Int64
	active   atomic.Int64
}

// stream is a client's connection.
type stream interface {
	io.ReadWriteCloser
	SetDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// Identify is os.Stat for a later os.SameFile, which on Windows would otherwise look up only then what the path names.
func Identify(path string) (os.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil {
		os.SameFile(info, info)
	}
	return info, err
}

// Status describes a running engine.
type Status struct {
	PID      int       `json:"pid"`
	Started  time.Time `json:"started"`
	Requests int64     `json:"requests"`
}

const (
	checkInterval = 500 * time.Millisecond
	// transferLimit bounds the reading of a request, and the writing of its reply.
	transferLimit = 10 * time.Second
)

// Run serves until ctx ends or the server leaves of itself. Requests that it has read are answered first.
func (s *Server) Run(ctx context.Context) error {
	listener, err := acceptOn(s.Listener)
	if err != nil {
		return err
	}
	defer listener.Close()
	needed := map[string]os.FileInfo{}
	for _, path := range append([]string{s.Socket}, s.Needs...) {
		needed[path], err = Identify(path)
		if err != nil {
			return err
		}
	}
	ctx, s.leave = context.WithCancel(ctx)
	s.started = time.Now()
	var working sync.WaitGroup
	working.Go(func() {
		s.watch(ctx, needed)
		resident.Unlink(s.Socket, needed[s.Socket])
		listener.Close()
	})
	defer working.Wait()
	for {
		connection, err := listener.Accept()
		if err != nil {
			s.leave()
			if errors.Is(err, net.ErrClosed) {
				return nil
			}
			return err
		}
		working.Go(func() {
			defer connection.Close()
			if s.serve(context.WithoutCancel(ctx), connection) {
				// The socket goes before the connection does, so the client's next call starts a new engine.
				resident.Unlink(s.Socket, needed[s.Socket])
				s.leave()
			}
		})
	}
}

// watch returns when the server should leave.
func (s *Server) watch(ctx context.Context, needed map[string]os.FileInfo) {
	ticker := time.NewTicker(min(checkInterval, s.Idle))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for path, before := range needed {
			if now, err := os.Stat(path); err != nil || !os.SameFile(before, now) {
				return
			}
		}
		if s.active.Load() > 0 || s.Engine.Busy() {
			s.touch()
		} else if time.Since(s.started)-time.Duration(s.lastUsed.Load()) > s.Idle {
			return
		}
	}
}

func (s *Server) touch() { s.lastUsed.Store(int64(time.Since(s.started))) }

// serve disregards the connection's errors: a client without a reply decides by itself.
func (s *Server) serve(ctx context.Context, connection stream) (last bool) {
	_ = connection.SetDeadline(time.Now().Add(transferLimit))
	request, err := resident.ReadRequest(bufio.NewReader(connection))
	if err != nil {
		return false
	}
	var reply resident.Reply
	switch {
	case request.Kind == resident.KindStatus, request.Kind == resident.KindStop:
		status, _ := json.Marshal(Status{os.Getpid(), s.started, s.requests.Load()})
		reply.Stdout = string(status)
	case s.Engine.Outdated():
		return true
	default:
		reply = s.answer(ctx, request, connection)
	}
	send(connection, string(reply.Encode()))
	return request.Kind == resident.KindStop
}

func send(connection stream, frame string) {
	_ = connection.SetWriteDeadline(time.Now().Add(transferLimit))
	_, _ = io.WriteString(connection, frame)
}

func (s *Server) answer(ctx context.Context, request resident.Request, connection stream) resident.Reply {
	s.requests.Add(1)
	s.active.Add(1)
	defer s.active.Add(-1)
	defer s.touch()
	// An engine that is well past its deadline falls silent, and the client gives it up.
	ctx, answered := context.WithCancel(ctx)
	defer answered()
	giveUp := time.Now().Add(request.Variables.Deadline())
	slow := time.AfterFunc(resident.KeepAliveInterval, func() {
		for ; ctx.Err() == nil && time.Now().Before(giveUp); time.Sleep(resident.KeepAliveInterval) {
			send(connection, resident.KeepAlive)
		}
	})
	defer slow.Stop()
	return s.Engine.Answer(ctx, request)
}
