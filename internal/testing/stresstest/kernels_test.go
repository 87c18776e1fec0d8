package stresstest

import (
	"errors"

	"github.com/gpuelem/gpuelem/elemwise"
)

var (
	mixKernel   = elemwise.MustKernel("int32 a, int32 b, int32 s -> int32 out", "out = a*s + b")
	scanKernel  = elemwise.MustKernel("int32 x[n] -> int32 y[n]", "y = cumsum(x ^ max(x))")
	lookKernel  = elemwise.MustKernel("int32 table[n], int32 x, int32 s -> int32 out", "out = x + table[(x & 255) + s]")
	countKernel = elemwise.MustKernel("int32 n -> int32 n", "n += 1")
)

var tableValues = func() (table []int32) {
	for i := range int32(256) {
		table = append(table, i*i*i)
	}
	return table
}()

// call adds a kernel's result to the live arrays.
func (w *worker) call(k *elemwise.Kernel, want []int32, isSpoilt bool, args ...any) error {
	out, err := k.Call(append(args, w.on())...)
	if err == nil {
		w.made++
		w.live = append(w.live, &value{out, want, isSpoilt})
	}
	return err
}

// mixed keeps all of b in its result, so that a wrong b shows there.
func mixed(a, b []int32, s int32) []int32 {
	out := make([]int32, len(b))
	for i := range out {
		out[i] = a[i]*s + b[i]
	}
	return out
}

func (w *worker) mix() error {
	a, b, s := w.view(w.pick()), w.pick(), w.Int32()
	return w.call(mixKernel, mixed(a.want, b.want, s), a.isSpoilt || b.isSpoilt, a.Array, b.Array, s)
}

// update works in place, at times from a view of the same array.
func (w *worker) update() error {
	a, b, s := w.view(w.pick()), w.pick(), w.Int32()&^1
	err := mixKernel.Run(a.Array, b.Array, s, b.Array, w.on())
	if err == nil {
		w.made++
		b.want, b.isSpoilt = mixed(a.want, b.want, s), a.isSpoilt || b.isSpoilt
	}
	return err
}

func (w *worker) scan() error {
	x := w.pick()
	want, largest, sum := make([]int32, len(x.want)), x.want[0], int32(0)
	for _, element := range x.want {
		largest = max(largest, element)
	}
	for i, element := range x.want {
		sum += element ^ largest
		want[i] = sum
	}
	return w.call(scanKernel, want, x.isSpoilt, x.Array)
}

// look indexes the shared table, at times past its end.
func (w *worker) look() error {
	x, s := w.pick(), int32(0)
	if w.IntN(8) == 0 {
		s = 256
	}
	want := make([]int32, len(x.want))
	for i, element := range x.want {
		want[i] = element + tableValues[element&255]
	}
	return w.call(lookKernel, want, x.isSpoilt || s > 0, w.table, x.Array, s)
}

func (w *worker) count() error {
	err := countKernel.Run(w.counter, w.on())
	if err == nil {
		w.made++
		w.counted.Add(1)
	}
	return err
}

// replay records an update, and closes the graph while its replays may still be running.
func (w *worker) replay() error {
	a, b, s := w.pick(), w.pick(), w.Int32()&^1
	g, err := elemwise.NewGraph(w.place(), func(r elemwise.Place) error { return mixKernel.Run(a.Array, b.Array, s, b.Array, elemwise.On(r)) })
	for turns := 1 + w.IntN(3); turns > 0 && err == nil; turns-- {
		if err = g.Replay(w.place()); err == nil {
			w.replays.Add(1)
			b.want, b.isSpoilt = mixed(a.want, b.want, s), a.isSpoilt || b.isSpoilt
		}
	}
	return errors.Join(err, g.Close())
}
