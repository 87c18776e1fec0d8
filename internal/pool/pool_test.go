package pool_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/pool"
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

func newPool(room int) (*pool.Pool, *memory) {
	m := &memory{room: room, sizes: map[uint64]int{}}
	return pool.New(m), m
}

func get(t *testing.T, p *pool.Pool, size int) *pool.Block {
	t.Helper()
	block, err := p.Get(size)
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
	_, err := p.Get(2048)
	want := "out of device memory: 2.0 KiB more were asked for, with 977 KiB in use: close the arrays that are no longer needed, or work in smaller pieces"
	if !errors.Is(err, driver.ErrOutOfMemory) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// collect runs the collector until the pool has a given number of bytes in use.
func collect(t *testing.T, p *pool.Pool, want int) {
	t.Helper()
	for tries := 0; p.InUse() != want; tries++ {
		if tries == 1000 {
			t.Fatalf("%d bytes are in use, want %d", p.InUse(), want)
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
