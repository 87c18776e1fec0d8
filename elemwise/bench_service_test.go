package elemwise_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// BenchmarkGoroutines gives the time of all the calls over their number. The goroutines share their inputs.
func BenchmarkGoroutines(b *testing.B) {
	for _, method := range []string{"Run", "Call"} {
		for _, c := range []struct{ goroutines, streams int }{{1, 0}, {2, 0}, {32, 0}, {1, 1}, {32, 1}, {32, 8}, {32, 32}} {
			b.Run(fmt.Sprintf("%s/goroutines=%d/streams=%d", method, c.goroutines, c.streams), func(b *testing.B) {
				x, y, _ := benchArrays(b, 1024)
				d := x.Device()
				var streams []elemwise.Option
				for range c.streams {
					streams = append(streams, elemwise.On(must(d.NewStream())))
				}
				b.ResetTimer()
				var all sync.WaitGroup
				for g := range c.goroutines {
					args := []any{x, y}
					if method == "Run" {
						args = append(args, must(elemwise.Empty(d, dtype.Float32, 1024)))
					}
					if streams != nil {
						args = append(args, streams[g%len(streams)])
					}
					all.Go(func() {
						for i := g; i < b.N; i += c.goroutines {
							if method == "Run" {
								must(0, mul.Run(args...))
							} else {
								must(0, must(mul.Call(args...)).Close())
							}
						}
					})
				}
				all.Wait()
				noError(b, d.Sync(b.Context()))
			})
		}
	}
}

// BenchmarkHundredKernels has each kernel use the result of the one before, and waits for the last.
func BenchmarkHundredKernels(b *testing.B) {
	x, y, out := benchArrays(b, 1024)
	d := x.Device()
	for body, k := range map[string]*elemwise.Kernel{"plain": mul, "asserting": elemwise.MustKernel("", "assert a >= 0; out = a*b")} {
		calls := func(on elemwise.Place) (err error) {
			for i := 0; i < 50 && err == nil; i++ {
				err = errors.Join(k.Run(x, y, out, elemwise.On(on)), k.Run(out, y, x, elemwise.On(on)))
			}
			return err
		}
		for name, work := range map[string]func(elemwise.Place) error{"called": calls, "replayed": must(elemwise.NewGraph(d, calls)).Replay} {
			b.Run(body+"/"+name, func(b *testing.B) {
				for b.Loop() {
					noError(b, errors.Join(work(d), x.Wait(b.Context())))
				}
			})
		}
	}
}

// BenchmarkRequest makes a stream and a scope, uploads 4 KB, runs a kernel and downloads the result.
func BenchmarkRequest(b *testing.B) {
	weights, _, _ := benchArrays(b, 1024)
	in, out := randomFloats(1024), make([]float32, 1024)
	for b.Loop() {
		stream := must(weights.Device().NewStream())
		scope := elemwise.NewScope(stream)
		product := must(mul.Call(must(elemwise.FromSlice(scope, in)), weights))
		noError(b, errors.Join(product.CopyTo(b.Context(), out), scope.Close(), stream.Close()))
	}
}

// BenchmarkCopies is to be read beside testdata/bench/peers_copies.py.
func BenchmarkCopies(b *testing.B) {
	for _, size := range []int{4 << 10, 1 << 20, 32 << 20, 1 << 30} {
		b.Run(fmt.Sprint(size>>10, "KiB"), func(b *testing.B) {
			d, ctx := benchDevice(b), b.Context()
			a, pinned, slice := must(elemwise.Empty(d, dtype.Float32, size/4)), must(elemwise.NewPinned[float32](d, size/4)), randomFloats(size/4)
			copy(must(pinned.Wait(ctx)), slice)
			run := func(name string, transfer func() error) {
				b.Run(name, func(b *testing.B) {
					b.SetBytes(int64(size))
					noError(b, transfer())
					for b.Loop() {
						must(0, transfer())
					}
				})
			}
			run("from pinned", func() error { return errors.Join(a.CopyFrom(pinned), a.Wait(ctx)) })
			run("to pinned", func() error { return errors.Join(pinned.CopyFrom(a), errorOf(pinned.Wait(ctx))) })
			run("from a slice", func() error { return errors.Join(a.CopyFrom(slice), a.Wait(ctx)) })
			run("to a slice", func() error { return a.CopyTo(ctx, slice) })
			run("to a new slice", func() error { return errorOf(elemwise.ToSlice[float32](a)) })
		})
	}
}
