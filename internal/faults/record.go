package faults

import "github.com/gpuelem/gpuelem/internal/queue"

// Access is how some work uses some of a buffer. One that writes and does not read sets every element.
type Access struct {
	*Taints
	Elements
	Reads, Writes bool
}

// Step is one call of some work. A graph has many.
type Step struct {
	Accesses []Access
	Check    int // its index in the work's checks, or NoCheck
}

// NoCheck is the Check of a step that cannot fault.
const NoCheck = -1

// Record gives what each step of some work writes the taints of its check, and of what it reads.
func (tr *Tracker) Record(work queue.Mark, from *Origin, checks []Check, steps []Step) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	first := len(tr.unresolved)
	for _, check := range checks {
		tr.unresolved = append(tr.unresolved, &taint{Check: check, marks: []queue.Mark{work}})
	}
	for _, step := range steps {
		sources := make([]*taint, 0, 8)
		for _, a := range step.Accesses {
			if a.Reads && !a.IsEmpty() {
				part := regionOf(a.Elements)
				sources = tr.read(a.ensureTable(), &part, sources)
			}
		}
		if step.Check != NoCheck {
			sources = append(sources, tr.unresolved[first+step.Check])
		}
		t := tr.union(sources)
		for _, a := range step.Accesses {
			if !a.Writes || t == nil && a.IsEmpty() {
				continue
			}
			part := regionOf(a.Elements)
			a.ensureTable().withAliases(func(tab *table) {
				tr.write(tab, &part, t, sources)
				tr.recordEscapes(tab, &part, t, from)
			})
		}
	}
}

// Poison makes some elements report err as they would a fault, until they are written.
func (tr *Tracker) Poison(ts *Taints, elements Elements, err error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	part := regionOf(elements)
	tr.write(ts.ensureTable(), &part, &taint{fault: &fault{err: err, isReported: true}}, nil)
}
