package elemwise

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/pool"
)

// faultSlots is how many calls can be unsettled before one has to wait for the device.
const faultSlots = 1024

const slotBytes = int(unsafe.Sizeof(codegen.Status{}))

// faultLog brings faults from the device to whoever reads the arrays that they spoilt.
//
// A call that can fault gets a ticket, with a status slot of its own in device
// memory. Its outputs hold the ticket, and pass it on to whatever is computed from
// them. Nothing is read back until one of those is waited for.
type faultLog struct {
	device *Device

	mu        sync.Mutex
	slots     *pool.Block // has faultSlots statuses
	unsettled []*ticket   // each has the slot of its index
}

type ticket struct {
	program *program
	earlier []*ticket // those that its operands held
	settled bool
	err     error
}

// record queues a call's work with launch, and gives its outputs the tickets that
// they should hold.
func (l *faultLog) record(p *program, operands, outputs []*buffer, launch func(status uint64) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.makeRoom(); err != nil {
		return err
	}
	// The lock is held so that the slot is not read before its kernel is queued.
	if err := launch(l.slots.Addr + uint64(slotBytes*len(l.unsettled))); err != nil {
		return err
	}

	var earlier []*ticket
	for _, b := range operands {
		switch t := b.ticket.Load(); {
		case t == nil || slices.Contains(earlier, t):
		case t.settled && t.err == nil:
			b.ticket.Store(nil)
		default:
			earlier = append(earlier, t)
		}
	}
	var t *ticket
	switch {
	case p.CanFault() || len(earlier) > 1:
		t = &ticket{program: p, earlier: earlier}
		l.unsettled = append(l.unsettled, t)
	case len(earlier) == 1:
		t = earlier[0]
	}
	for _, b := range outputs {
		b.ticket.Store(t)
	}
	return nil
}

func (l *faultLog) makeRoom() error {
	if len(l.unsettled) == faultSlots {
		return l.settle()
	}
	if l.slots != nil {
		return nil
	}
	block, err := l.device.pool.Get(slotBytes * faultSlots)
	if err != nil {
		return err
	}
	l.slots = block
	return l.device.driver.Zero(l.slots.Addr, slotBytes*faultSlots)
}

// settle waits for the device, and reads and clears every slot in use.
func (l *faultLog) settle() error {
	statuses := make([]codegen.Status, len(l.unsettled))
	if err := l.device.driver.Download(bytesOf(statuses), l.slots.Addr); err != nil {
		return err
	}
	for i, t := range l.unsettled {
		for _, earlier := range t.earlier {
			t.err = cmp.Or(t.err, earlier.err)
		}
		*t = ticket{settled: true, err: cmp.Or(t.err, t.program.Fault(statuses[i]))}
	}
	l.unsettled = nil
	return l.device.driver.Zero(l.slots.Addr, slotBytes*len(statuses))
}

// take returns the first fault in the work that wrote b, and forgets it.
func (l *faultLog) take(b *buffer) error {
	if b.ticket.Load() == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t := b.ticket.Load()
	if t == nil {
		return nil
	}
	if !t.settled {
		if err := l.settle(); err != nil {
			return err
		}
	}
	b.ticket.Store(nil)
	return t.err
}
