package elemwise_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/driver"
)

func checkWithin(t *testing.T, d *elemwise.Device) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	return d.Check(ctx)
}

// oneQueue is a device whose streams all share one work queue.
type oneQueue struct {
	driver.Device
	stream   driver.Stream
	isBroken atomic.Bool
}

func (d *oneQueue) Queue(s driver.Stream, op *driver.Op) error {
	if d.stream == 0 {
		d.stream = s // while the device is being opened
	}
	return d.Device.Queue(d.stream, op)
}

func (d *oneQueue) IsSignalled(e driver.Event) (bool, error) {
	if d.isBroken.Load() {
		return false, driver.ErrBroken
	}
	return d.Device.IsSignalled(e)
}

func TestCheckNeedsNoFreeWorkQueue(t *testing.T) {
	shared := new(oneQueue)
	d := must(elemwise.OpenThrough(func(device driver.Device) driver.Device { shared.Device = device; return shared }))
	t.Cleanup(func() { noError(t, d.Close()) })
	noError(t, d.Check(t.Context()))
	newGate(t, d).hold(t, d)
	for range 3 {
		noError(t, checkWithin(t, d))
	}
	shared.isBroken.Store(true)
	defer shared.isBroken.Store(false)
	if err := checkWithin(t, d); !errors.Is(err, elemwise.ErrBroken) {
		t.Errorf("got %v, want ErrBroken", err)
	}
}

// Every stream waits for the gate's, and so on a GPU holds up the work queue that it is in.
func TestCheckAnswersWithEveryStreamBusy(t *testing.T) {
	d := openGated(t)
	var places []elemwise.Place
	var outputs []*elemwise.Array
	for range 64 {
		places, outputs = append(places, newStream(t, d.Device)), append(outputs, four(d, 0))
	}
	x := four(d, 1)
	noError(t, d.Sync(t.Context()))

	release := d.hold(t, d.slow)
	noError(t, triple.Run(x, x, elemwise.On(d.slow)))
	for _, own := range elemwise.OwnStreams(d.Device) {
		places, outputs = append(places, must(d.WrapStream(own))), append(outputs, outputs[len(places)-64])
	}
	for i, on := range places {
		noError(t, errors.Join(triple.Run(x, outputs[i], elemwise.On(on)), triple.Run(outputs[i], outputs[i], elemwise.On(on))))
	}
	start := time.Now()
	for range 5 {
		noError(t, checkWithin(t, d.Device))
	}
	t.Logf("a check took %v", time.Since(start)/5)
	release()
	wantElements[int32](t, outputs[63], 27, 54, 81, 108)
}
