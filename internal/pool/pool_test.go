package pool_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/pool"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// memory is a device that has room for a given number of bytes.
type memory struct {
	room, used int
	allocs     uint64
	sizes      map[uint64]int
}

func (m *memory) Alloc(size int) (uint64, error) {
	if m.used+size > m.room {
		return 0, driver.ErrOutOfMemory
	}
	m.allocs++
	m.used += size
	m.sizes[m.allocs] = size
	return m.allocs, nil
}

func (m *memory) Free(addr uint64) error {
	m.used -= m.sizes[addr]
	return nil
}

// streams never get any work but that of TestABlockDoesNotJoinStreamsUnlessMemoryIsShort.
var streams = func() *queue.Set {
	device, _ := cpu.Open()
	set, err := queue.Open(device)
	if err != nil {
		panic(err)
	}
	return set
}()

func newPool(room int) (*pool.Pool, *memory) {
	m := &memory{room: room, sizes: map[uint64]int{}}
	return pool.New(m, streams, 0), m
}

func get(t *testing.T, p *pool.Pool, size int) *pool.Block {
	t.Helper()
	block, err := p.Get(size, streams.Main())
	if err != nil {
		t.Fatal(err)
	}
	return block
}

func TestSimilarSizesShareABlock(t *testing.T) {
	p, m := newPool(1 << 30)
	p.Put(get(t, p, 1_000_000))
	if first, second := get(t, p, 1_000_100), get(t, p, 1_000_100); m.allocs != 2 || first.Addr == second.Addr {
		t.Errorf("%d allocations gave %v and %v, want 2 that differ", m.allocs, first, second)
	}
	if m.used > 2*1_000_100*9/8 {
		t.Errorf("%d bytes are in use, which wastes over an eighth", m.used)
	}
	if err := p.Close(); err != nil || m.used != 0 {
		t.Errorf("Close returned %v and left %d bytes", err, m.used)
	}
}

func TestAllOfTheMemoryCanBeUsed(t *testing.T) {
	p, _ := newPool(1_000_001)
	p.Put(get(t, p, 500_000))
	defer p.Put(get(t, p, 1_000_001))
	_, err := p.Get(2048, streams.Main())
	want := "out of device memory: 2.0 KiB more were asked for, with 977 KiB in use: close the arrays that are no longer needed, or work in smaller pieces"
	if !errors.Is(err, driver.ErrOutOfMemory) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// collect runs the collector until the pool has a given number of bytes in use.
func collect(t *testing.T, p *pool.Pool, want int) {
	t.Helper()
	for tries := 0; p.Stats().InUse != want; tries++ {
		if tries == 1000 {
			t.Fatalf("%d bytes are in use, want %d", p.Stats().InUse, want)
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

func TestADroppedBlockComesBackEachTime(t *testing.T) {
	p, m := newPool(1 << 30)
	defer p.Put(get(t, p, 512))
	for range 3 {
		p.Put(get(t, p, 1024))
		get(t, p, 1024)
		collect(t, p, 512)
	}
	if m.allocs != 2 {
		t.Errorf("%d allocations, want 2", m.allocs)
	}
}

func TestAFreedBlockDoesNotComeBack(t *testing.T) {
	p, _ := newPool(2048)
	p.Put(get(t, p, 1024))
	get(t, p, 2048) // frees the first to make room
	collect(t, p, 0)
	if block := get(t, p, 1024); block.Addr != 3 {
		t.Errorf("got allocation %d, want a third", block.Addr)
	}
}

func TestOldSizesAreGivenBack(t *testing.T) {
	p, m := newPool(1 << 50)
	for size := 1 << 20; size < 1<<32; size += size / 10 {
		p.Put(get(t, p, size))
		if m.used > max(3*size, 512<<20) {
			t.Fatalf("%d bytes are held for one block of %d", m.used, size)
		}
	}
}

func TestABlockDoesNotJoinStreamsUnlessMemoryIsShort(t *testing.T) {
	for room, want := range map[int]uint64{1024: 1, 2048: 2} {
		p, _ := newPool(room)
		block := get(t, p, 1024)
		if _, err := streams.Aux().Submit(nil, block.History.Reading()); err != nil {
			t.Fatal(err)
		}
		p.Put(block)
		if got := get(t, p, 1024); got.Addr != want {
			t.Errorf("with room for %d bytes, got allocation %d, want %d", room, got.Addr, want)
		}
	}
}
