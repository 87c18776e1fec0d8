package queue_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// buffer is device memory.
type buffer struct {
	queue.History
	addr  uint64
	bytes []byte
}

func (r *rig) newBuffer(size int) *buffer {
	r.Helper()
	addr, err := r.device.Alloc(size)
	r.ok(err)
	b := &buffer{addr: addr, bytes: r.device.Bytes(addr, size)}
	r.Cleanup(func() {
		r.ok(r.set.Drain(&b.History))
		r.ok(r.device.Free(addr))
	})
	return b
}

// noise returns bytes that repeat with a prime period, so a misplaced chunk shows.
func noise(size int) []byte {
	period := make([]byte, 4099)
	_, _ = rand.NewChaCha8([32]byte{}).Read(period) // it cannot fail
	return bytes.Repeat(period, size/len(period)+1)[:size]
}

func TestDataGoesUpOneStreamAndDownAnother(t *testing.T) {
	// The last is more than all of a stream's staging buffers hold, so they are reused.
	for _, size := range []int{1, driver.MaxUpload, driver.MaxUpload + 1, 600_001, 17 << 20} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			r := newRig(t)
			b, data := r.newBuffer(size), noise(size)
			r.ok(r.a.Upload(b.addr, &b.History, data))
			clear(data)
			r.ok(r.b.Download(t.Context(), data, b.addr, &b.History))
			r.equal("the same bytes", bytes.Equal(data, noise(size)), true)
			if staging := r.device.Live("host memory"); staging > 16 {
				t.Errorf("two streams have %d staging buffers, want at most 8 each", staging)
			}
			r.ok(r.set.Trim())
			r.equal("staging buffers after Trim", r.device.Live("host memory"), 0)
		})
	}
}

func TestAnEmptyCopyCallsNothing(t *testing.T) {
	r := newRig(t)
	var h queue.History
	calls := r.callsDuring(func() {
		r.ok(r.a.Upload(0, &h, nil))
		r.ok(r.a.Download(t.Context(), nil, 0, &h))
	})
	r.equal("calls", calls, map[string]int{})
}

func TestDownloadTwoWaitsOnce(t *testing.T) {
	r := newRig(t)
	first, second := r.newBuffer(2), r.newBuffer(3)
	r.ok(r.a.Upload(first.addr, &first.History, []byte{1, 2}))
	r.ok(r.b.Upload(second.addr, &second.History, []byte{3, 4, 5}))
	got := make([]byte, 5)
	r.ok(r.b.DownloadTwo(t.Context(), got, 2, first.addr, second.addr, &first.History))
	r.equal("data", got, []byte{1, 2, 3, 4, 5})
	r.equal("waits", r.device.Calls()["WaitFor"], 1)
}

func TestACancelledDownloadNeverWritesItsData(t *testing.T) {
	r := newRig(t)
	b, got := r.newBuffer(4), make([]byte, 4)
	stalled, resume := r.stall()
	r.equal("error", r.a.Download(stalled, got, b.addr, &b.History), context.Canceled)
	resume()
	r.ok(r.set.Trim()) // must not free the staging buffer under the copy
	r.ok(r.a.Wait(t.Context()))
	r.equal("data", got, make([]byte, 4))
}

func TestPinnedMemoryIsWholePagesThatOutlastUnpin(t *testing.T) {
	r := newRig(t)
	page := os.Getpagesize()
	p, err := r.set.Pin(page + 1)
	r.ok(err)
	addr := driver.AddressOf(p.Pages)
	r.equal("offset in a page", int(addr)%page, 0)
	r.equal("all zeros", bytes.Equal(p.Pages, make([]byte, 2*page)), true)

	_, err = r.a.Submit([]driver.Op{{Kind: driver.Upload, Dst: addr, Data: []byte{7}}}, p.Writing())
	r.ok(err)
	r.ok(r.set.Unpin(p))
	r.equal("the copy's result", p.Pages[0], byte(7))
}
