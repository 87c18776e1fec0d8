package elemwise

import (
	"cmp"
	"context"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// copyAcross returns a copy of a at a place on another device. Each device orders only its own
// work, so it waits for a, and then for the copy.
func (a *Array) copyAcross(to *execContext) (*Array, error) {
	if to.recording != nil {
		return nil, errs.Newf(ErrArgs, "a copy between devices cannot be recorded")
	}
	if err := to.checkNotUnrecorded(); err != nil {
		return nil, err
	}
	ctx := context.Background()
	packed, axes := packing(a.layout)
	return filled(to, a.dtype, packed, func(to *execContext, stream *queue.Stream, dst *Array) error {
		return a.Transpose(axes...).readDense(ctx, func(from *execContext, dense *Array) error {
			size := dst.Size() * dst.dtype.Size()
			if size == 0 || from.device.info.Backend != to.device.info.Backend {
				data := make([]byte, size)
				if err := from.download(ctx, data, dense); err != nil {
					return err
				}
				return stream.Upload(dst.address(), dst.buffer.history, data)
			}
			if err := dense.Wait(ctx); err != nil {
				return err
			}
			op := driver.Op{Kind: driver.Copy, Dst: dst.address(), Src: dense.address(), Size: size}
			work, err := stream.Submit([]driver.Op{op}, dst.buffer.history.Writing())
			return cmp.Or(err, work.Drain())
		})
	})
}

// isAcrossFrom reports whether a is an array with elements on a device other than d.
func (a *Array) isAcrossFrom(d *Device) bool { return d != nil && a.Device() != nil && a.Device() != d }
