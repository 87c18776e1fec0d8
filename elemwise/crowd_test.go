package elemwise_test

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/driver"
)

// slowQueue notes the streams that it is given. It is so slow to take work that goroutines must meet there.
type slowQueue struct {
	driver.Device
	mu      sync.Mutex
	streams map[driver.Stream]bool
}

func (q *slowQueue) Queue(stream driver.Stream, op *driver.Op) error {
	q.mu.Lock()
	q.streams[stream] = true
	q.mu.Unlock()
	time.Sleep(5 * time.Millisecond)
	return q.Device.Queue(stream, op)
}

// streamsOf returns how many streams some work on a new device goes to.
func streamsOf(t *testing.T, work func(d *elemwise.Device, call func())) int {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // so that a large copy has helpers
	q := &slowQueue{streams: map[driver.Stream]bool{}}
	d := must(elemwise.OpenThrough(func(inner driver.Device) driver.Device { q.Device = inner; return q }))
	defer func() { noError(t, d.Close()) }()
	x := four(d, 1)
	work(d, func() {
		for range 10 {
			noError(t, must(triple.Call(x)).Close())
		}
	})
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.streams)
}

// Calls on several streams overlap, which would make a benchmark's times too short.
func TestOneGoroutineKeepsToOneStream(t *testing.T) {
	got := streamsOf(t, func(d *elemwise.Device, call func()) {
		large := must(elemwise.FromSlice(d, make([]uint8, 4<<20)))
		call()
		must(large.Bytes())
		call()
		noError(t, large.Close())
	})
	if got != 1 {
		t.Errorf("calls among large copies went to %d streams, want 1", got)
	}
}

func TestGoroutinesThatMeetSpreadOverStreams(t *testing.T) {
	got := streamsOf(t, func(_ *elemwise.Device, call func()) {
		var all sync.WaitGroup
		for range 4 {
			all.Go(call)
		}
		all.Wait()
	})
	if got < 2 {
		t.Errorf("four goroutines' calls went to %d streams, want several", got)
	}
}
