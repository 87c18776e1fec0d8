package queue

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// The driver copies ordinary memory on one thread, and waits meanwhile with no way to cancel.
// So it goes through pinned staging buffers here, a chunk to each, which several goroutines fill or empty.
const (
	smallStaging = 64 << 10
	largeStaging = 2 << 20
	minChunk     = 256 << 10 // that is worth a goroutine
	ringSize     = 8
)

// ring is a stream's staging buffers of one size, so one stream never waits for another's.
// Each is nil until it is needed.
type ring struct {
	size int
	idle chan *Pinned
}

func newRing(size int) ring {
	r := ring{size, make(chan *Pinned, ringSize)}
	for range ringSize {
		r.idle <- nil
	}
	return r
}

// with calls f with a buffer that no work is using.
func (r ring) with(ctx context.Context, set *Set, f func(*Pinned) error) (err error) {
	var staging *Pinned
	select {
	case staging = <-r.idle:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { r.idle <- staging }()
	if staging == nil {
		staging, err = set.NewStaging(r.size)
	} else {
		err = WaitAll(ctx, set.Users(&staging.History))
	}
	if err != nil {
		return err
	}
	return f(staging)
}

func (r ring) trim(set *Set) (err error) {
	for range ringSize {
		select {
		case staging := <-r.idle:
			r.idle <- nil
			if staging != nil {
				err = cmp.Or(err, set.Unpin(staging))
			}
		default:
		}
	}
	return err
}

// chunkCopier copies the chunk at an offset, through a staging buffer.
type chunkCopier func(staging *Pinned, offset uint64, chunk []byte) error

// inChunks calls f for each chunk of data, from several goroutines.
func (s *Stream) inChunks(ctx context.Context, data []byte, f chunkCopier) error {
	r := s.large
	if len(data) <= smallStaging {
		r = s.small
	}
	share := (len(data)/ringSize + 4095) &^ 4095
	size := min(r.size, max(minChunk, share))
	var next atomic.Int64
	work := func() error {
		for {
			offset := int(next.Add(int64(size))) - size
			if offset >= len(data) {
				return nil
			}
			chunk := data[offset:min(offset+size, len(data))]
			err := r.with(ctx, s.set, func(staging *Pinned) error { return f(staging, uint64(offset), chunk) })
			if err != nil {
				next.Store(int64(len(data)))
				return err
			}
		}
	}
	chunks := (len(data) + size - 1) / size
	var others errgroup.Group
	for range min(ringSize, runtime.GOMAXPROCS(0), chunks) - 1 {
		others.Go(work)
	}
	return cmp.Or(work(), others.Wait())
}

// Upload queues a copy of data to the memory that h is of. The caller may reuse data at once.
// As in Download, other work may come between its chunks.
func (s *Stream) Upload(dst uint64, h *History, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if len(data) <= driver.MaxUpload {
		_, err := s.Submit([]driver.Op{{Kind: driver.Upload, Dst: dst, Data: data}}, h.Writing())
		return err
	}
	return s.inChunks(context.Background(), data, func(staging *Pinned, offset uint64, chunk []byte) error {
		copy(staging.Pages, chunk)
		op := driver.Op{Kind: driver.Copy, Dst: dst + offset, Src: driver.AddressOf(staging.Pages), Size: len(chunk)}
		work, err := s.submitChunk(context.Background(), []driver.Op{op}, staging.Reading(), h.Writing())
		return cmp.Or(err, work.Fence())
	})
}

// Download fills data from the memory that h is of. Nothing writes to data once it has returned.
func (s *Stream) Download(ctx context.Context, data []byte, src uint64, h *History) error {
	return s.inChunks(ctx, data, func(staging *Pinned, offset uint64, chunk []byte) error {
		op := driver.Op{Kind: driver.Copy, Dst: driver.AddressOf(staging.Pages), Src: src + offset, Size: len(chunk)}
		err := s.SubmitAndWait(ctx, []driver.Op{op}, staging.Writing(), h.Reading())
		if err == nil {
			copy(chunk, staging.Pages)
		}
		return err
	})
}

// DownloadTwo is Download for the first n bytes of data, and for the rest from a second address, with one
// wait. Only the stream's own order holds for the second. In all there may be up to MaxDownloadTwo bytes.
func (s *Stream) DownloadTwo(ctx context.Context, data []byte, n int, src, second uint64, h *History) error {
	return s.small.with(ctx, s.set, func(staging *Pinned) error {
		dst := driver.AddressOf(staging.Pages)
		ops := []driver.Op{
			{Kind: driver.Copy, Dst: dst, Src: src, Size: n},
			{Kind: driver.Copy, Dst: dst + uint64(n), Src: second, Size: len(data) - n},
		}
		err := s.SubmitAndWait(ctx, ops, staging.Writing(), h.Reading())
		if err == nil {
			copy(data, staging.Pages)
		}
		return err
	})
}

// MaxDownloadTwo is the size of a small staging buffer.
const MaxDownloadTwo = smallStaging
