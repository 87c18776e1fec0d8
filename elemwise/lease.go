package elemwise

import "sync/atomic"

// lease counts the users of something that can be closed while it is in use, so
// that the last of them frees it. The zero lease is open and unused.
type lease struct {
	state atomic.Int64 // twice the users, plus 1 once closed
}

// acquire adds a user, unless the lease is closed.
func (l *lease) acquire() bool {
	for {
		state := l.state.Load()
		if state&1 != 0 {
			return false
		}
		if l.state.CompareAndSwap(state, state+2) {
			return true
		}
	}
}

// share adds a user on behalf of one that it has already, even if it has been closed since.
func (l *lease) share() { l.state.Add(2) }

// release drops a user, and reports whether the caller must now free.
func (l *lease) release() bool { return l.state.Add(-2) == 1 }

// close refuses new users. It reports whether the lease was open, and whether the caller must now free.
func (l *lease) close() (wasOpen, isUnused bool) {
	state := l.state.Or(1)
	return state&1 == 0, state == 0
}

func (l *lease) isClosed() bool { return l.state.Load()&1 != 0 }
