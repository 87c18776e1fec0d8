package cpu

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
)

var streams handles[driver.Stream, stream]

// longestDelay is how long a strict stream may put off work that nothing waits for. Work
// that should have waited for it then goes first, and gives a wrong result.
const longestDelay = 20 * time.Millisecond

// stream runs batches of steps on a goroutine of its own.
type stream struct {
	strict        bool
	queued, hurry chan struct{} // each holds one nudge

	mu   sync.Mutex
	next batch

	failure *atomic.Pointer[error] // the device's first, which ends all its work, as on a GPU
}

// batch keeps its memory, so that queuing a launch allocates nothing.
type batch struct {
	steps  []step
	params []uint64
}

// step is an operation, with what its handles stood for when it was queued.
type step struct {
	driver.Op
	signal *signal
	graph  *batch
}

func (b *batch) add(st step) {
	first := len(b.params)
	b.params = append(b.params, st.Params...)
	st.Params, st.Data = b.params[first:], slices.Clone(st.Data)
	b.steps = append(b.steps, st)
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (d *device) NewStream() (driver.Stream, error) {
	s := &stream{strict: d.strict, failure: &d.failure, queued: make(chan struct{}, 1), hurry: make(chan struct{}, 1)}
	go s.work()
	return streams.add(s), nil
}

func (d *device) DestroyStream(handle driver.Stream) error {
	err := d.Sync(handle)
	close(streams.get(handle).queued)
	streams.remove(handle)
	return err
}

var errNoStream = errors.New("it is not a stream of a CPU device")

func (d *device) CheckStream(handle driver.Stream) error {
	if streams.get(handle) == nil {
		return errNoStream
	}
	return nil
}

func (d *device) Queue(handle driver.Stream, op *driver.Op) error {
	s, st := streams.get(handle), step{Op: *op}
	if s == nil {
		return errNoStream
	}
	switch op.Kind {
	case driver.Signal:
		st.signal = s.newSignal()
		events.get(op.Event).Store(st.signal)
	case driver.Await:
		st.signal = events.get(op.Event).Load()
	case driver.Replay:
		st.graph = graphs.get(op.Graph)
	}
	if err := checkLaunch(op); err != nil {
		return err
	}
	s.add(st)
	return nil
}

func (d *device) Sync(handle driver.Stream) error {
	s := streams.get(handle)
	if s == nil {
		return errNoStream
	}
	end := s.newSignal()
	s.add(step{Op: driver.Op{Kind: driver.Signal}, signal: end})
	return end.wait()
}

func (s *stream) add(st step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next.add(st)
	nudge(s.queued)
}

func (s *stream) work() {
	var now batch
	delay := time.NewTimer(0)
	for range s.queued {
		if s.strict {
			delay.Reset(rand.N(longestDelay))
			select {
			case <-s.hurry:
			case <-delay.C:
			}
		}
		s.mu.Lock()
		now, s.next = s.next, now
		select {
		case <-s.queued: // for steps that are in this batch
		default:
		}
		s.mu.Unlock()

		s.runAll(&now)
		clear(now.steps)
		now.steps, now.params = now.steps[:0], now.params[:0]
	}
}

func (s *stream) runAll(b *batch) {
	for i := range b.steps {
		st := &b.steps[i]
		var err error
		if failure := s.failure.Load(); failure != nil {
			err = *failure
		}
		if st.Kind == driver.Signal {
			st.signal.raise(err)
		} else if err == nil {
			s.run(st)
		}
	}
}

func (s *stream) run(st *step) {
	var err error
	switch st.Kind {
	case driver.Launch:
		err = launch(&st.Op, s.strict)
	case driver.Copy:
		err = copyMemory(st.Dst, st.Src, st.Size)
	case driver.Upload:
		copy(bytesAt(st.Dst, len(st.Data)), st.Data)
	case driver.Zero:
		clear(bytesAt(st.Dst, st.Size))
	case driver.Await:
		_ = st.signal.wait() // its error is the device's failure
	case driver.Replay:
		s.runAll(st.graph)
	}
	if err != nil {
		broken := fmt.Errorf("a stream of the CPU device failed (%w), and %w", err, driver.ErrBroken)
		s.failure.CompareAndSwap(nil, &broken)
	}
}

var graphs handles[driver.Graph, batch]

func (d *device) NewGraph(ops []driver.Op) (driver.Graph, error) {
	graph := new(batch)
	for i := range ops {
		if err := checkLaunch(&ops[i]); err != nil {
			return 0, err
		}
		graph.add(step{Op: ops[i]})
	}
	return graphs.add(graph), nil
}

func (d *device) DestroyGraph(g driver.Graph) error {
	graphs.remove(g)
	return nil
}
