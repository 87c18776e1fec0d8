package faults

import "github.com/gpuelem/gpuelem/internal/queue"

// Access is how some work uses some of a buffer. One that writes and does not read sets every element.
type Access struct {
	*Holder
	Elements
	Reads, Writes bool
}

// Step is one call of some work. A graph has many.
type Step struct {
	Accesses []Access
	Check    int // its place among the work's checks, or NoCheck
}

// NoCheck is the Check of a step that cannot fault.
const NoCheck = -1

// Note gives what each step of some work writes the tickets of its check, and of what it reads.
func (l *Log) Note(work queue.Mark, from *Origin, checks []Check, steps []Step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := len(l.unsettled)
	for _, check := range checks {
		l.unsettled = append(l.unsettled, &ticket{Check: check, marks: []queue.Mark{work}})
	}
	for _, step := range steps {
		tickets := make([]*ticket, 0, 8)
		for _, a := range step.Accesses {
			if a.Reads && !a.IsEmpty() {
				part := regionOf(a.Elements)
				tickets = l.read(a.holdings(), &part, tickets)
			}
		}
		if step.Check != NoCheck {
			tickets = append(tickets, l.unsettled[first+step.Check])
		}
		t := l.join(tickets)
		for _, a := range step.Accesses {
			if !a.Writes || t == nil && a.IsEmpty() {
				continue
			}
			part := regionOf(a.Elements)
			a.holdings().withPeers(func(held *holdings) {
				l.write(held, &part, t, tickets)
				l.depart(held, &part, t, from)
			})
		}
	}
}

// Spoil makes some elements report err as they would a fault, until they are written.
func (l *Log) Spoil(h *Holder, elements Elements, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	part := regionOf(elements)
	l.write(h.holdings(), &part, &ticket{fault: &fault{err: err, isReported: true}}, nil)
}
