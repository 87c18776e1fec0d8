package elemwise_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/gpuelem/gpuelem/elemwise"
)

func TestABusyKernelKeepsNoSliceAlive(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that every call takes the same pooled state
	x := counting[int64](4)
	for name, call := range map[string]func(k *elemwise.Kernel, slice []int32){
		"a dry run":    func(k *elemwise.Kernel, slice []int32) { must(k.Source(slice, slice)) },
		"a failed At":  func(k *elemwise.Kernel, slice []int32) { _ = k.At(x, slice, x) },
		"a failed Run": func(k *elemwise.Kernel, slice []int32) { _ = k.Run(slice, slice, 1) },
	} {
		k, slice := elemwise.MustKernel("", "out = a + b"), make([]int32, 1000)
		first := weak.Make(&slice[0])
		noError(t, k.Run(x, 0, x))
		call(k, slice)
		for range 3 { // which keeps the pooled call from being collected
			noError(t, k.Run(x, 0, x))
			runtime.GC()
		}
		if first.Value() != nil {
			t.Errorf("%s: the slice is still reachable", name)
		}
	}
}
