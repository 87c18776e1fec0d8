package elemwise

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Scope is a [Place] that closes all its arrays at once: those that were made in it, and those
// computed from them. A call on the arrays of several scopes puts its outputs in the newest.
type Scope struct {
	ec     execContext
	outer  *Scope
	serial uint64
	closed atomic.Bool

	mu      sync.Mutex
	members map[member]bool
}

// member is a buffer or an inner scope.
type member interface{ close() error }

// NewScope returns a scope whose work runs where that of in does. One in another scope is closed with that.
func NewScope(in Place) *Scope {
	s := &Scope{ec: *execContextOf(in), serial: serials.Add(1), members: map[member]bool{}}
	s.outer, s.ec.scope = s.ec.scope, s
	if s.outer != nil && !s.outer.add(s) {
		s.closed.Store(true)
	}
	return s
}

func (s *Scope) isNewerThan(other *Scope) bool { return other == nil || s.serial > other.serial }

func (s *Scope) place() *execContext {
	if s == nil {
		return nilExecContext
	}
	return &s.ec
}

// Keep moves an array, or the owner of a view, out to the scope that s is in. If there
// is none, the caller must close it. Keep returns a, and leaves alone one that is not in s.
func (s *Scope) Keep(a *Array) *Array {
	if b := a.self().buffer; s != nil && b != nil && b.scope.Load() == s && s.remove(b) {
		s.outer.adopt(b)
	}
	return a
}

// Close closes the scope's arrays and [Pinned] memory, as their own Close does. So it returns the fault
// of any that are wrapped or pinned. Closing again does nothing.
func (s *Scope) Close() error {
	if s == nil {
		return nil
	}
	return s.close()
}

func (s *Scope) close() (err error) {
	s.mu.Lock()
	members := s.members
	s.members = nil
	s.closed.Store(true)
	s.mu.Unlock()
	if s.outer != nil {
		s.outer.remove(s)
	}
	for m := range members {
		err = cmp.Or(err, m.close())
	}
	return err
}

// adopt makes s, which may be nil, the scope of b. If s has been closed meanwhile, so is b.
func (s *Scope) adopt(b *buffer) {
	b.scope.Store(s)
	if s != nil && !s.add(b) {
		b.discard()
	}
}

func (s *Scope) add(m member) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		return false
	}
	s.members[m] = true
	return true
}

// remove reports whether m was a member.
func (s *Scope) remove(m member) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	was := s.members[m]
	delete(s.members, m)
	return was
}
