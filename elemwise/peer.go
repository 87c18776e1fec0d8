package elemwise

import (
	"cmp"
	"context"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// copyAcross returns a copy of a at a place on another device. Each device orders only its own
// work, so it waits for a, and then for the copy.
func (a *Array) copyAcross(to *site) (copied *Array, err error) {
	if to.recording != nil {
		return nil, errorf(ErrArgs, "a copy between devices cannot be recorded")
	}
	ctx := context.Background()
	packed, axes := packing(a.layout)
	err = a.Transpose(axes...).readDense(ctx, func(from *site, dense *Array) (err error) {
		copied, err = filled(to, a.dtype, packed, func(to *site, lane *queue.Stream, dst *Array) error {
			size := dst.Size() * dst.dtype.Size()
			if size == 0 || from.device.info.Backend != to.device.info.Backend {
				data := make([]byte, size)
				if err := from.download(ctx, data, dense); err != nil {
					return err
				}
				return lane.Upload(dst.address(), dst.buffer.history, data)
			}
			if err := queue.WaitAll(ctx, from.device.streams.Before(dense.buffer.history.Reading())); err != nil {
				return err
			}
			work, err := lane.Submit([]driver.Op{{Kind: driver.Copy, Dst: dst.address(), Src: dense.address(), Size: size}}, dst.buffer.history.Writing())
			return cmp.Or(err, work.Drain())
		})
		return err
	})
	return copied, err
}

// isAcrossFrom reports whether a is an array with elements on a device other than d.
func (a *Array) isAcrossFrom(d *Device) bool { return d != nil && a.Device() != nil && a.Device() != d }
