package server

import (
	"context"
	"sync"
)

// servers are a launcher's processes. Each serves many sessions, until it has served enough or has exited.
type servers struct {
	setup   *Setup
	backend Backend

	mu      sync.Mutex
	current map[string]*sharedServer // by folder
}

// sharedServer is one process. Its counts belong to the servers' lock.
type sharedServer struct {
	ready  chan struct{} // closed once server and err are set
	server Server
	err    error

	taken int
	open  int
}

func newServers(setup *Setup, backend Backend) *servers {
	return &servers{setup: setup, backend: backend, current: map[string]*sharedServer{}}
}

// take returns a server for one session in a folder, and what to call once that session has ended.
func (all *servers) take(ctx context.Context, dir string) (server Server, release func(), err error) {
	if !all.setup.CLI.ProcessPerFolder {
		dir = all.setup.Dir
	}
	shared, isNew := all.claim(dir)
	if isNew {
		shared.server, shared.err = all.backend.Serve(ctx, dir)
		close(shared.ready)
	}
	<-shared.ready
	release = func() { all.release(dir, shared) }
	if shared.err != nil {
		release()
		return nil, nil, shared.err
	}
	return shared.server, release, nil
}

func (all *servers) claim(dir string) (shared *sharedServer, isNew bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	shared = all.current[dir]
	if shared == nil || all.isSpent(shared) {
		if shared != nil && shared.open == 0 { // it exited while it was idle
			defer shared.close()
		}
		shared = &sharedServer{ready: make(chan struct{})}
		all.current[dir] = shared
		isNew = true
	}
	shared.taken++
	shared.open++
	return shared, isNew
}

func (all *servers) isSpent(shared *sharedServer) bool {
	if shared.taken >= all.setup.CLI.SessionsPerProcess {
		return true
	}
	select {
	case <-shared.ready:
		return shared.err != nil || shared.server.Exited()
	default:
		return false
	}
}

// release closes a server that is no longer needed. One in a case's folder must be gone before that folder is.
func (all *servers) release(dir string, shared *sharedServer) {
	all.mu.Lock()
	shared.open--
	isOver := shared.open == 0 && (dir != all.setup.Dir || all.isSpent(shared))
	if isOver && all.current[dir] == shared {
		delete(all.current, dir)
	}
	all.mu.Unlock()
	if isOver {
		shared.close()
	}
}

func (shared *sharedServer) close() {
	if shared.err == nil {
		shared.server.Close()
	}
}

// close comes after every release.
func (all *servers) close() {
	for dir, shared := range all.current {
		shared.close()
		delete(all.current, dir)
	}
}
