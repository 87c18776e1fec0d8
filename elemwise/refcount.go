package elemwise

import "sync/atomic"

// refCount counts the users of something that can be closed while it is in use, so
// that the last of them frees it. The zero refCount is open and unused.
type refCount struct {
	state atomic.Int64 // twice the users, plus 1 once closed
}

// acquire adds a user, unless it is closed.
func (r *refCount) acquire() bool {
	for {
		state := r.state.Load()
		if state&1 != 0 {
			return false
		}
		if r.state.CompareAndSwap(state, state+2) {
			return true
		}
	}
}

// share adds a user on behalf of one that it has already, even if it has been closed since.
func (r *refCount) share() { r.state.Add(2) }

// release drops a user, and reports whether the caller must now free.
func (r *refCount) release() bool { return r.state.Add(-2) == 1 }

// close refuses new users. It reports whether it was open, and whether the caller must now free.
func (r *refCount) close() (wasOpen, isUnused bool) {
	state := r.state.Or(1)
	return state&1 == 0, state == 0
}

func (r *refCount) isClosed() bool { return r.state.Load()&1 != 0 }
