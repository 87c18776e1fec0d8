package queue

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// probe is the state of [Set.Check].
type probe struct {
	event   driver.Event // signalled once, when the Set was opened
	running sync.WaitGroup

	mu   sync.Mutex
	trip *waiters // the round trip that is under way, or that failed when no check was waiting
}

// roundTripTimeout is far longer than a GPU takes to answer on a work queue that is free.
const roundTripTimeout = 10 * time.Millisecond

func (set *Set) openProbe() error {
	event, err := set.driver.NewEvent(false)
	if err != nil {
		return err
	}
	set.probe.event = event
	return set.driver.Queue(set.Main().handle, &driver.Op{Kind: driver.Signal, Event: event})
}

// Check reports whether the device still works. It makes a round trip with an event. But CUDA's streams share
// a few work queues, so that can be stuck behind any kernel. Then a query of the driver, which needs no queue,
// is enough.
func (set *Set) Check(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	trip := set.startRoundTrip()
	if _, err := set.driver.IsSignalled(set.probe.event); err != nil {
		return err
	}
	select {
	case <-trip.done:
		set.probe.forget(trip)
		return trip.err
	case <-time.After(roundTripTimeout):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// startRoundTrip joins any that is under way, so that a queue that is stuck does not fill up.
func (set *Set) startRoundTrip() *waiters {
	p := &set.probe
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trip == nil {
		trip := &waiters{done: make(chan struct{})}
		p.trip = trip
		p.running.Go(func() {
			trip.err = set.aux.Wait(context.Background())
			if trip.err == nil {
				p.forget(trip)
			}
			close(trip.done)
		})
	}
	return p.trip
}

func (p *probe) forget(trip *waiters) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trip == trip {
		p.trip = nil
	}
}

// closeProbe returns any error that no check has.
func (set *Set) closeProbe() (err error) {
	p := &set.probe
	p.running.Wait()
	if p.trip != nil {
		err = p.trip.err
	}
	if p.event == 0 {
		return err
	}
	return cmp.Or(err, set.driver.DestroyEvent(p.event))
}
