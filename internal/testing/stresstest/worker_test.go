package stresstest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gpuelem/gpuelem/elemwise"
)

// value is an array, with what it must hold.
type value struct {
	*elemwise.Array
	want     []int32
	isSpoilt bool // then it must report a fault instead
}

// worker is one goroutine's requests. Every result is checked before it is closed or written over,
// or else goes into one that is.
type worker struct {
	*service
	*rand.Rand
	ctx context.Context

	scope *elemwise.Scope
	live  []*value // all of one size
	made  int      // calls
}

func (w *worker) work(calls int) error {
	for w.made < calls {
		w.scope = elemwise.NewScope(w.place())
		err := w.request()
		if errors.Is(err, elemwise.ErrOutOfMemory) {
			w.outOfMemory.Add(1)
			err = nil
		}
		for len(w.live) > 0 && err == nil {
			err = w.retire(0, false)
		}
		if err = errors.Join(err, w.scope.Close()); err != nil {
			return err
		}
	}
	w.calls.Add(int64(w.made))
	return nil
}

func (w *worker) place() elemwise.Place {
	if i := w.IntN(len(w.streams) + 2); i < len(w.streams) {
		return w.streams[i]
	}
	return dev
}

// on returns a random place for a call, or for a third of them an option that changes nothing.
func (w *worker) on() elemwise.Option {
	if w.IntN(3) == 0 {
		return elemwise.OrderK
	}
	return elemwise.On(w.place())
}

func (w *worker) request() error {
	size := []int{8, 100, 1000, 4096}[w.IntN(4)]
	if w.IntN(16) == 0 {
		size = 1 << 17 // a few of these at once pass the limit
	}
	steps := []func() error{w.mix, w.mix, w.mix, w.update, w.update, w.scan, w.look, w.count, w.cancel, w.replay}
	for range 4 + w.IntN(40) {
		var err error
		switch {
		case len(w.live) < 2:
			err = w.upload(size)
		case len(w.live) > 2+w.IntN(6):
			err = w.retire(w.IntN(len(w.live)), true)
		default:
			err = steps[w.IntN(len(steps))]()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) upload(size int) error {
	v := &value{want: make([]int32, size)}
	for i := range v.want {
		v.want[i] = w.Int32()
	}
	var err error
	if v.Array, err = elemwise.FromSlice(w.scope, v.want); err == nil {
		w.live = append(w.live, v)
	}
	return err
}

func (w *worker) pick() *value { return w.live[w.IntN(len(w.live))] }

// view returns a value as it is, backwards, or with one element repeated.
func (w *worker) view(v *value) *value {
	view := &value{v.Array, slices.Clone(v.want), v.isSpoilt}
	switch i := w.IntN(len(v.want)); w.IntN(3) {
	case 0:
		view.Array = v.Slice("::-1")
		slices.Reverse(view.want)
	case 1:
		view.Array, view.want = v.Index(elemwise.At(i)).BroadcastTo(len(v.want)), slices.Repeat(v.want[i:i+1], len(v.want))
	}
	return view
}

// retire checks an array, and closes it or leaves that to its scope.
func (w *worker) retire(i int, closes bool) error {
	v := w.live[i]
	w.live = slices.Delete(w.live, i, i+1)
	got, err := elemwise.ToSlice[int32](v.Array)
	if err = w.judge(v, got, err); err != nil || !closes {
		return err
	}
	view := v.Slice("1:")
	if err = errors.Join(v.Close(), v.Close()); !errors.Is(mixKernel.Run(view, view, int32(1), view), elemwise.ErrClosed) {
		return errors.New("a view of a closed array was taken")
	}
	return err
}

func (w *worker) judge(v *value, got []int32, err error) error {
	w.checked.Add(1)
	switch {
	case v.isSpoilt && errors.Is(err, elemwise.ErrFault):
		w.faults.Add(1)
	case v.isSpoilt:
		return fmt.Errorf("got error %v, want a fault", err) //nolint:errorlint // it must not pass for any kind
	case err != nil:
		return err
	case !slices.Equal(v.want, got):
		return fmt.Errorf("an array of %d elements is wrong: it starts %v, want %v", len(got), got[:8], v.want[:8])
	}
	return nil
}

// cancel reads an array with a deadline that often passes first.
func (w *worker) cancel() error {
	ctx, stop := context.WithTimeout(w.ctx, time.Duration(w.IntN(300))*time.Microsecond)
	defer stop()
	i := w.IntN(len(w.live))
	v := w.live[i]
	got := make([]int32, len(v.want))
	err := v.CopyTo(ctx, got)
	if errors.Is(err, context.DeadlineExceeded) {
		w.cancelled.Add(1)
		return nil
	}
	if v.isSpoilt { // it stays, for later reads and calls must report the fault too
		return w.judge(v, got, err)
	}
	w.live = slices.Delete(w.live, i, i+1)
	return errors.Join(w.judge(v, got, err), v.Close())
}
