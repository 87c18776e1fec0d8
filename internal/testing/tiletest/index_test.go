package tiletest_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// Each case has three axes besides any core, and is compared with the same body on arrays of the coordinates.
func TestIndexInLargeVariants(t *testing.T) {
	t.Parallel()
	const mixed = "(index(0)*1000003 + index(1)*1009 + index(2))"
	for _, c := range fixture.Sample(2, []struct {
		name, signature, body string
		shape, order          []int  // of x, and of its axes in memory
		slice                 string // of the output
		axis                  int    // the core's, or -1
		variant, mark         string
	}{
		{"transposed", "x -> out", "out = x + @", []int{3, 301, 403}, []int{0, 2, 1}, "::-1,:,::-1", -1, "tiled ", "RUN_RANK = 1"},
		{"short runs", "x -> out", "out = x + @", []int{18001, 5, 3}, []int{2, 1, 0}, ":,::-1", -1, "tiled ", "RUN_RANK = 3"},
		{"whole cores", "x[n] -> out", "out = sum(x * @)", []int{41, 30, 9, 37}, []int{0, 1, 2, 3}, "::-1", 3, "tiled-cores ", ""},
		{"parts of cores", "x[n] -> out", "out = sum(x * @)", []int{3001, 3, 5, 7}, []int{0, 1, 2, 3}, ":", 0, "tiled-parts ", ""},
		{"columns", "x[n] -> out", "out = sum(x * @)", []int{700, 3, 2, 64}, []int{0, 1, 2, 3}, ":", 0, "block-columns ", "CORES = 4"},
		{"windows", "x[n] -> out", "s = 0; for i := range n { s = s*3 + x[i] + @ }; out = s", []int{1, 1, 4001, 100}, []int{0, 1, 2, 3}, ":", 3, "thread-cores", "Rows rows"},
		{"staged", "x[n] -> out", "out = sum(x * x[::-1]) * @", []int{50, 60, 70, 8}, []int{0, 1, 2, 3}, ":", 3, "thread-cores", "StagedTile<"},
		{"a group", "x[n] -> out", "out = sum(x[x[0] % 2:] * @)", []int{2, 3, 2, 30000}, []int{0, 1, 2, 3}, "::-1", 3, "split-cores", ""},
		{"a stage", "x[n] -> out", "out = sum(x[1:] * @)", []int{2, 3, 2, 30000}, []int{0, 1, 2, 3}, "::-1", 3, "block-rows ", ""},
	}) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dev, kept, options := open(t), c.shape, []any{}
			if c.axis >= 0 {
				kept, options = slices.Delete(slices.Clone(kept), c.axis, c.axis+1), append(options, elemwise.Axis(c.axis))
			}
			x := countedIn(dev, c.shape, c.order)
			body := strings.ReplaceAll(c.body, "@", mixed)
			k := elemwise.MustKernel("int32 "+c.signature, regexp.MustCompile(`index\(\d\)`).ReplaceAllString(body, "int32($0)"))
			got := must(elemwise.Empty(dev.Device, dtype.Int32, kept...)).Slice(c.slice)
			noError(t, k.Run(append(options, x, got)...))
			dev.wantVariant(t, variant{name: c.variant})
			if !strings.Contains(must(k.Source(append(options, x, elemwise.Named("out", got))...)), c.mark) {
				t.Errorf("the source of %s lacks %q", dev.variant, c.mark)
			}

			want := must(elemwise.Empty(dev.Device, dtype.Int32, kept...))
			args := append([]any{elemwise.Generic()}, options...)
			for axis, n := range kept {
				shape := []int{1, 1, 1}
				shape[axis] = n
				args = append(args, must(elemwise.FromSlice(dev.Device, countTo(n), shape...)))
			}
			plain := elemwise.MustKernel("i0, i1, i2, "+c.signature, regexp.MustCompile(`index\((\d)\)`).ReplaceAllString(body, "i$1"))
			noError(t, plain.Run(append(args, x, want)...))
			if got, want := must(elemwise.ToSlice[int32](got)), must(elemwise.ToSlice[int32](want)); !slices.Equal(got, want) {
				t.Errorf("(-want +got):\n%.2000s", cmp.Diff(want, got))
			}
		})
	}
}

func countTo(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

// countedIn returns an array whose axes lie in memory in some order, from the slowest.
func countedIn(dev *device, shape, order []int) *elemwise.Array {
	strides, size := make([]int, len(shape)), 1
	for _, axis := range slices.Backward(order) {
		strides[axis], size = size, size*shape[axis]
	}
	return must(elemwise.FromSlice(dev.Device, countTo(size))).AsStrided(shape, strides, 0)
}

func TestIndexReachesPast32Bits(t *testing.T) {
	t.Parallel()
	if devicetest.IsSlow() {
		t.Skip("needs a GPU: the array takes 4 GiB")
	}
	const n = 1<<32 + 1002
	dev := open(t)
	k := elemwise.MustKernel("-> uint8 out", "out = uint8((index(-1) + 7*index(0)) % 251)")
	whole := must(elemwise.Empty(dev.Device, dtype.Uint8, n))
	defer whole.Close()
	for _, out := range []*elemwise.Array{whole, whole.Slice("::-1"), whole.Reshape(2, n/2), whole.Reshape(n/2, 2)} {
		for _, options := range [][]any{nil, {elemwise.Generic()}} {
			noError(t, k.Run(append(options, out)...))
			shape := out.Shape()
			for _, first := range []int{0, 1<<31 - 50, 1<<32 - 50, n - 100} {
				var want []uint8
				for i := first; i < first+100; i++ {
					last := shape[len(shape)-1]
					want = append(want, uint8((i%last+7*(i/(n/shape[0])))%251))
				}
				got := must(elemwise.ToSlice[uint8](out.Reshape(n).Index(elemwise.Range(first, first+100))))
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("shape %v, strides %v, from element %d (-want +got):\n%s", shape, out.Strides(), first, diff)
				}
			}
		}
	}
}
