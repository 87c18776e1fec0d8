package check

import "slices"

// journal binds names, and keeps what it replaces. So a branch costs only as much as it changes, however many
// names there are.
type journal[T any] struct {
	bindings map[string]T
	undos    []undo[T]

	versions map[string]int // each differs from that of every other binding that has been made
	made     int
}

type undo[T any] struct {
	name    string
	old     T
	version int // or 0 if the name was not bound
}

func newJournal[T any]() journal[T] {
	return journal[T]{bindings: map[string]T{}, versions: map[string]int{}}
}

func (j *journal[T]) get(name string) (T, bool) {
	b, ok := j.bindings[name]
	return b, ok
}

func (j *journal[T]) set(name string, b T) {
	j.undos = append(j.undos, undo[T]{name, j.bindings[name], j.versions[name]})
	j.made++
	j.bindings[name], j.versions[name] = b, j.made
}

// undo takes back all but the first so many changes.
func (j *journal[T]) undo(kept int) {
	for _, u := range slices.Backward(j.undos[kept:]) {
		j.bindings[u.name], j.versions[u.name] = u.old, u.version
		if u.version == 0 {
			delete(j.bindings, u.name)
		}
	}
	j.undos = j.undos[:kept]
}

// since returns what the names hold that have been set after the first so many changes.
func (j *journal[T]) since(first int) map[string]T {
	changed := map[string]T{}
	for _, u := range j.undos[first:] {
		changed[u.name] = j.bindings[u.name]
	}
	return changed
}

// addedSince returns the names that were first bound after the first so many changes.
func (j *journal[T]) addedSince(first int) map[string]bool {
	added := map[string]bool{}
	for _, u := range j.undos[first:] {
		if u.version == 0 {
			added[u.name] = true
		}
	}
	return added
}
