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
// So it goes through pinned stages here, a piece to each, which several goroutines fill or empty.
const (
	smallStage = 64 << 10
	largeStage = 2 << 20
	leastPiece = 256 << 10 // that is worth a goroutine
	stages     = 8
)

// ring is a stream's stages of one size, so one stream never waits for another's. A stage is nil until it is needed.
type ring struct {
	size int
	idle chan *Pinned
}

func newRing(size int) ring {
	r := ring{size, make(chan *Pinned, stages)}
	for range stages {
		r.idle <- nil
	}
	return r
}

// with lends f a stage that no work is using.
func (r ring) with(ctx context.Context, set *Set, f func(*Pinned) error) (err error) {
	var stage *Pinned
	select {
	case stage = <-r.idle:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { r.idle <- stage }()
	if stage == nil {
		stage, err = set.NewStage(r.size)
	} else {
		err = WaitAll(ctx, set.Users(&stage.History))
	}
	if err != nil {
		return err
	}
	return f(stage)
}

func (r ring) trim(set *Set) (err error) {
	for range stages {
		select {
		case stage := <-r.idle:
			r.idle <- nil
			if stage != nil {
				err = cmp.Or(err, set.Unpin(stage))
			}
		default:
		}
	}
	return err
}

// inPieces shows f each piece of data, with its offset and a stage for it.
func (s *Stream) inPieces(ctx context.Context, data []byte, f func(stage *Pinned, offset uint64, piece []byte) error) error {
	r := s.large
	if len(data) <= smallStage {
		r = s.small
	}
	size := min(r.size, max(leastPiece, (len(data)/stages+4095)&^4095))
	var next atomic.Int64
	work := func() error {
		for {
			offset := int(next.Add(int64(size))) - size
			if offset >= len(data) {
				return nil
			}
			piece := data[offset:min(offset+size, len(data))]
			if err := r.with(ctx, s.set, func(stage *Pinned) error { return f(stage, uint64(offset), piece) }); err != nil {
				next.Store(int64(len(data)))
				return err
			}
		}
	}
	var others errgroup.Group
	for range min(stages, runtime.GOMAXPROCS(0), (len(data)+size-1)/size) - 1 {
		others.Go(work)
	}
	return cmp.Or(work(), others.Wait())
}

// Upload queues a copy of data to the memory that h is of. The caller may reuse data at once.
// As in Download, other work may come between its pieces.
func (s *Stream) Upload(dst uint64, h *History, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if len(data) <= driver.MaxUpload {
		_, err := s.Submit([]driver.Op{{Kind: driver.Upload, Dst: dst, Data: data}}, h.Writing())
		return err
	}
	return s.inPieces(context.Background(), data, func(stage *Pinned, offset uint64, piece []byte) error {
		copy(stage.Pages, piece)
		op := driver.Op{Kind: driver.Copy, Dst: dst + offset, Src: driver.AddressOf(stage.Pages), Size: len(piece)}
		work, err := s.submitPiece(context.Background(), []driver.Op{op}, stage.Reading(), h.Writing())
		return cmp.Or(err, work.Fence())
	})
}

// Download fills data from the memory that h is of. Nothing writes to data once it has returned.
func (s *Stream) Download(ctx context.Context, data []byte, src uint64, h *History) error {
	return s.inPieces(ctx, data, func(stage *Pinned, offset uint64, piece []byte) error {
		op := driver.Op{Kind: driver.Copy, Dst: driver.AddressOf(stage.Pages), Src: src + offset, Size: len(piece)}
		err := s.SubmitAndWait(ctx, []driver.Op{op}, stage.Writing(), h.Reading())
		if err == nil {
			copy(piece, stage.Pages)
		}
		return err
	})
}

// DownloadTwo is Download for the first n bytes of data, and for the rest from a second address, with one
// wait. Only the stream's own order holds for the second. In all there may be up to MaxDownloadTwo bytes.
func (s *Stream) DownloadTwo(ctx context.Context, data []byte, n int, src, second uint64, h *History) error {
	return s.small.with(ctx, s.set, func(stage *Pinned) error {
		dst := driver.AddressOf(stage.Pages)
		ops := []driver.Op{{Kind: driver.Copy, Dst: dst, Src: src, Size: n}, {Kind: driver.Copy, Dst: dst + uint64(n), Src: second, Size: len(data) - n}}
		err := s.SubmitAndWait(ctx, ops, stage.Writing(), h.Reading())
		if err == nil {
			copy(data, stage.Pages)
		}
		return err
	})
}

// MaxDownloadTwo is the size of a small stage.
const MaxDownloadTwo = smallStage
