package queue

import (
	"cmp"
	"context"
	"slices"
)

// History is the work that later work on some memory must wait for. The zero History has none.
type History struct {
	write Mark
	reads []Mark // since then; at most one for each stream

	aliases []*History // of memory that overlaps it. A write counts as one of theirs too
}

// Use is how some work touches some memory.
type Use struct {
	*History
	Writes bool
}

// Reading returns the Use of work that only reads.
func (h *History) Reading() Use { return Use{h, false} }

// Writing returns the Use of work that writes, and may read.
func (h *History) Writing() Use { return Use{h, true} }

// record adds some work to the history, and what that must wait for to deps.
func (u Use) record(work Mark, deps []Mark) []Mark {
	if u.Writes {
		for _, alias := range u.aliases {
			deps = alias.recordWrite(work, deps)
		}
		return u.recordWrite(work, deps)
	}
	if u.write.Blocks(work.stream) {
		deps = append(deps, u.write)
	}
	u.reads = Join(u.reads, work)
	return deps
}

func (h *History) recordWrite(work Mark, deps []Mark) []Mark {
	if h.write.Blocks(work.stream) {
		deps = append(deps, h.write)
	}
	for _, read := range h.reads {
		if read.Blocks(work.stream) {
			deps = append(deps, read)
		}
	}
	h.write = work
	h.reads = h.reads[:0]
	return deps
}

// Link orders the later work on two pieces of memory that overlap, until either is unlinked.
func (set *Set) Link(a, b *History) {
	set.historyMu.Lock()
	defer set.historyMu.Unlock()
	a.aliases = append(a.aliases, b)
	b.aliases = append(b.aliases, a)
}

// Unlink is for memory whose work has all finished.
func (set *Set) Unlink(h *History) {
	set.historyMu.Lock()
	defer set.historyMu.Unlock()
	for _, alias := range h.aliases {
		alias.aliases = slices.DeleteFunc(alias.aliases, func(other *History) bool { return other == h })
	}
	h.aliases = nil
}

// IsReadyFor reports whether s could write the memory with no wait. Nobody may be using it.
func (h *History) IsReadyFor(s *Stream) bool {
	for _, read := range h.reads {
		if read.Blocks(s) {
			return false
		}
	}
	return !h.write.Blocks(s)
}

// LastWrite returns the work that last wrote some memory.
func (set *Set) LastWrite(h *History) Mark {
	set.historyMu.Lock()
	defer set.historyMu.Unlock()
	return h.write
}

// Users returns the work that the host must wait for, to write or free some memory.
func (set *Set) Users(h *History) []Mark {
	set.historyMu.Lock()
	defer set.historyMu.Unlock()
	return append(slices.Clone(h.reads), h.write)
}

// Drain waits until some memory can be freed, even if it then returns an error.
func (set *Set) Drain(h *History) (err error) {
	for _, m := range set.Users(h) {
		err = cmp.Or(err, m.Drain())
	}
	return err
}

// WaitAll waits for each of some marks.
func WaitAll(ctx context.Context, marks []Mark) error {
	for _, m := range marks {
		if err := m.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Join adds m to a list that has the latest mark of each stream. It may replace one that is done.
func Join(marks []Mark, m Mark) []Mark {
	free := -1
	for i := range marks {
		if marks[i].stream == m.stream {
			marks[i].seq = max(marks[i].seq, m.seq)
			return marks
		}
		if free < 0 && marks[i].IsDone() {
			free = i
		}
	}
	if free < 0 {
		return append(marks, m)
	}
	marks[free] = m
	return marks
}
