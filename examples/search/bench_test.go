package main

import (
	"math/rand/v2"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// BenchmarkSearch times whole searches, from a query on the host to its hits there, beside two
// measures of reading the matrix: a sum of it, and half a copy. Those two are not waited for one by one.
func BenchmarkSearch(b *testing.B) {
	const rows, k = 1_000_000, 10
	driver.Strict.Store(false)
	defer driver.Strict.Store(true)
	dev := fixture.Must(elemwise.Open("auto"))
	defer dev.Close()
	draw := func(body string, shape ...int) *elemwise.Array {
		return fixture.Must(elemwise.MustKernel("-> out", body).Call(elemwise.On(dev), elemwise.Shape(shape...)))
	}
	x := &index{dev, draw("out = float16(normal(index(0), index(1)))", rows, length), draw("out = int64(index(0))", rows)}
	allowed, query := draw("out = uniform(0, index(0)) < 0.9", rows), make([]float32, length)
	for i := range query {
		query[i] = rand.Float32() - 0.5
	}
	search := func() error {
		_, err := x.search(b.Context(), query, allowed, k)
		return err
	}
	measure := func(name string, call func() error) {
		b.Run(name, func(b *testing.B) {
			fixture.NoError(b, call())
			fixture.NoError(b, dev.Sync(b.Context()))
			b.ResetTimer()
			for range b.N {
				fixture.NoError(b, call())
			}
			fixture.NoError(b, dev.Sync(b.Context()))
		})
	}

	half, total := fixture.Must(elemwise.Empty(dev, dtype.Float16, rows/2, length)), fixture.Must(elemwise.Empty(dev, dtype.Float16))
	measure("copy_half", func() error { return half.CopyFrom(x.rows.Index(elemwise.To(rows / 2))) })
	measure("sum", func() error { return ufunc.Sum.Run(x.rows, total) })
	scores, resident := fixture.Must(elemwise.Empty(dev, dtype.Float32, rows)), fixture.Must(elemwise.FromSlice(dev, query))
	measure("scores", func() error { return similarity.Run(x.rows, resident, allowed, scores) })
	measure("search", search)
	b.Run("concurrent", func(b *testing.B) {
		b.RunParallel(func(turns *testing.PB) {
			for turns.Next() {
				if err := search(); err != nil {
					b.Error(err)
				}
			}
		})
	})
}
