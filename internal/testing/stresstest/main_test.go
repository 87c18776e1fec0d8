// Package stresstest works a device as a busy service would, and checks every result against plain Go.
package stresstest

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var calls = flag.Int("calls", 10000, "how many kernel calls TestStress makes")

const (
	goroutines  = 64
	rounds      = 10
	memoryLimit = 6 << 20
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev, elemwise.WithMemoryLimit(memoryLimit)) }

// service is what the workers share.
type service struct {
	streams [8]*elemwise.Stream
	table   *elemwise.Array // which all read
	counter *elemwise.Array // which all add to

	calls, counted, checked, replays, faults, cancelled, outOfMemory atomic.Int64
}

func newService(t *testing.T, scope *elemwise.Scope) *service {
	t.Helper()
	s := new(service)
	var errs [len(s.streams) + 2]error
	for i := range s.streams {
		s.streams[i], errs[i] = dev.NewStream()
		t.Cleanup(func() { fixture.NoError(t, s.streams[i].Close()) })
	}
	s.table, errs[len(s.streams)] = elemwise.FromSlice(scope, tableValues)
	s.counter, errs[len(s.streams)+1] = elemwise.Zeros(scope, dtype.Int32, 1024)
	fixture.NoError(t, errors.Join(errs[:]...))
	return s
}

// footprint is what must stay flat.
type footprint struct{ Heap, Resident, Threads, Goroutines int }

func measure(t *testing.T) (f footprint) {
	t.Helper()
	runtime.GC() // so that the next empties each sync.Pool
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	statm, err := os.ReadFile("/proc/self/statm")
	fixture.NoError(t, err)
	_, err = fmt.Sscan(string(statm), new(int), &f.Resident)
	fixture.NoError(t, err)
	threads, err := os.ReadDir("/proc/self/task")
	fixture.NoError(t, err)
	return footprint{int(stats.HeapAlloc), f.Resident * os.Getpagesize(), len(threads), runtime.NumGoroutine()}
}

func TestStress(t *testing.T) {
	total := fixture.SampleSize(*calls, 3000)
	shared := elemwise.NewScope(dev)
	s := newService(t, shared)
	var footprints []footprint
	for round := range rounds {
		start := time.Now()
		var all sync.WaitGroup
		for g := range goroutines {
			all.Go(func() {
				w := &worker{service: s, Rand: rand.New(rand.NewPCG(uint64(round), uint64(g))), ctx: t.Context()}
				if err := w.work(total/rounds/goroutines + 1); err != nil {
					t.Errorf("round %d, goroutine %d: %v", round, g, err)
				}
			})
		}
		all.Wait()
		took := time.Since(start)
		fixture.NoError(t, dev.Trim())
		footprints = append(footprints, measure(t))
		t.Logf("%v: %d calls, %+v, %+v", took.Round(time.Millisecond), s.calls.Load(), dev.MemoryStats(), footprints[round])
	}

	counts, err := elemwise.ToSlice[int32](s.counter)
	fixture.NoError(t, errors.Join(err, shared.Close()))
	for i, count := range counts {
		if want := s.counted.Load(); int64(count) != want {
			t.Fatalf("element %d of the shared counter is %d, want %d", i, count, want)
		}
	}
	stats := dev.MemoryStats()
	if diff := cmp.Diff(elemwise.MemoryStats{Cached: stats.Cached, Peak: min(stats.Peak, memoryLimit)}, stats); diff != "" {
		t.Errorf("memory at the end (-want +got):\n%s", diff)
	}
	for name, count := range map[string]*atomic.Int64{
		"arrays checked": &s.checked, "replays": &s.replays, "faults": &s.faults, "cancelled waits": &s.cancelled, "failed allocations": &s.outOfMemory,
	} {
		if t.Logf("%d %s", count.Load(), name); count.Load() == 0 {
			t.Errorf("there were no %s", name)
		}
	}

	// By the middle all is compiled. The runtime may add a thread at any time, when many are in the driver.
	middle, last := footprints[rounds/2], footprints[rounds-1]
	if last.Heap > middle.Heap+1<<20 || last.Resident > middle.Resident+middle.Resident/4 ||
		last.Threads > middle.Threads+goroutines/4 || last.Goroutines > middle.Goroutines+goroutines/8 {
		t.Errorf("the process grew from %+v to %+v", middle, last)
	}
}
