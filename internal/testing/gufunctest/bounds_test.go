package gufunctest_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func outOfRange(index, axis int, name string, size int) string {
	return fmt.Sprintf("index %d is out of range for axis %d of %q, which has size %d", index, axis, name, size)
}

func TestAnIndexThatTheShapesMakeWrongStopsTheCall(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, body string
		a, y       []int // the cores' shapes
		want       string
	}{
		{"read", "y = a[0,7]", []int{2, 5}, []int{3}, outOfRange(7, 1, "a", 5)},
		{"read from the end", "y = a[-3,0]", []int{2, 5}, []int{3}, outOfRange(-3, 0, "a", 2)},
		{"read at the size", "y = a[m,0]", []int{2, 5}, []int{3}, outOfRange(2, 0, "a", 2)},
		{"read of an empty core", "y = a[0,0]", []int{2, 0}, []int{3}, outOfRange(0, 1, "a", 0)},
		{"row", "y = sum(a[2])", []int{2, 5}, []int{3}, outOfRange(2, 0, "a", 2)},
		{"write", "y[0] = 1; y[3] = a[0,0]", []int{2, 5}, []int{3}, outOfRange(3, 0, "y", 3)},
		{"read in a loop", "for i := range k { y[i] = a[0,i+1] }", []int{2, 100}, []int{100}, outOfRange(100, 1, "a", 100)},
		{"write in a loop", "for i := range n { y[i] = a[0,i] }", []int{2, 33}, []int{32}, outOfRange(32, 0, "y", 32)},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			k := newKernel(t, "a[m,n] -> y[k]", c.body)
			eachVariant(t, func(t *testing.T, options ...any) {
				t.Helper()
				y := blank(append([]int{4}, c.y...)...)
				wantError(t, k.Run(append(options, counting(append([]int{4}, c.a...)...), y)...), elemwise.ErrShape, c.want)
				wantElements(t, y, slices.Repeat([]int32{untouched}, y.Size())...)
			})
		})
	}
}

// Each kernel gets 70 cores and an index for each, of which one is bad. Its output lies inside a border.
func TestAnIndexThatTheDataMakeWrongIsAFault(t *testing.T) {
	t.Parallel()
	const cores, badCore = 70, 37
	for _, c := range fixture.Sample(2, []struct {
		name, body, indexed string
		size                int
	}{
		{"read", "y = table[at]", "table", 5},
		{"write", "y[at] = table[0]", "y", 5},
		{"update", "y = table; y[at] += 1", "y", 5},
		{"local", "v = zeros(5); v[at] = 1; y = int32(v) * table", "v", 5},
		{"read along a row", "s = 0; for i := range n { s += table[i == 40 ? at : i]; y[i] = s }", "table", 100},
		{"write along a row", "for i := range n { y[i == 40 ? at : i] += table[i] }", "y", 100},
		{"array of indices", "y = table[where(arange(n) == 700, at, 0)]", "table", 1000},
	}) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			k := newKernel(t, "table[n], at -> y[n]", c.body)
			table, width := counting(cores, c.size), c.size+2
			eachVariant(t, func(t *testing.T, options ...any) {
				t.Helper()
				run := func(index int) ([]int32, error) {
					at, whole := make([]int64, cores), blank(cores+2, width)
					at[badCore] = int64(index)
					noError(t, k.Run(append(options, table, at, whole.Slice("1:-1, 1:-1"))...))
					err := whole.Wait(t.Context())
					noError(t, whole.ClearFault())
					got := elements[int32](t, whole)
					clear(got[(1+badCore)*width+1:][:c.size]) // a core that faults has no certain result
					return got, err
				}
				// 2^32 would be a good index if it were cut to 32 bits.
				for _, index := range []int{c.size, c.size + 2, -c.size - 1, 1 << 32, -1 << 63} {
					got, err := run(index)
					wantError(t, err, elemwise.ErrFault, outOfRange(index, 0, c.indexed, c.size))
					want, err := run(-c.size)
					noError(t, err)
					if diff := cmp.Diff(want, got); diff != "" {
						t.Errorf("the border and the other cores, with index %d (-without a fault +got):\n%s", index, diff)
					}
				}
			})
		})
	}
}

// The core is zeros and its border is not, so only a read of the border can give another result.
func TestABadIndexReadsNothingOutsideTheCore(t *testing.T) {
	t.Parallel()
	x := must(elemwise.FromSlice(dev, []int32{0, 0, 7})).Slice(":2")
	for _, body := range []string{"out = x[2:3][k]", "out = cumsum(x, dtype=int32)[::-1][k]"} {
		out, err := newKernel(t, "x[n], k -> out", body).Call(x, 5)
		noError(t, err)
		wantError(t, out.Wait(t.Context()), elemwise.ErrFault, "index 5 is out of range")
		noError(t, out.ClearFault())
		wantElements[int32](t, out, 0)
	}
}

func TestArangeRefusesBoundsThatItCannotHold(t *testing.T) {
	t.Parallel()
	k := newKernel(t, "x[n], k -> out", "out = sum(arange(k - 4, k - 2))")
	_, err := k.Call(counting(1), 1<<50)
	wantError(t, err, elemwise.ErrShape, "a bound of arange must be between")
	out, err := k.Call(counting(1), []int64{1 << 50})
	noError(t, err)
	wantError(t, out.Wait(t.Context()), elemwise.ErrFault, "a bound of arange must be between")
}

func TestAFaultNamesItsAxis(t *testing.T) {
	t.Parallel()
	k := newKernel(t, "a[m,n], i, j -> out", "out = a[i,j]")
	for _, c := range []struct {
		i, j int32
		want string
	}{
		{3, 0, outOfRange(3, 0, "a", 3)},
		{0, 7, outOfRange(7, 1, "a", 5)}, // this one is still inside the core's memory
	} {
		out, err := k.Call(counting(3, 5), []int32{1, c.i}, []int32{1, c.j})
		noError(t, err)
		wantError(t, out.Wait(t.Context()), elemwise.ErrFault, c.want)
	}
}

func TestAHugeUnsignedIndexDoesNotCountFromTheEnd(t *testing.T) {
	t.Parallel()
	out, err := newKernel(t, "table[k], i -> out", "out = table[i]").Call(counting(5), []uint64{0, 1<<64 - 1})
	noError(t, err)
	wantError(t, out.Wait(t.Context()), elemwise.ErrFault, `is out of range for axis 0 of "table", which has size 5`)
}

func TestAnIndexThatIsNotReachedIsNoError(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.Sample(2, []struct {
		name, body string
		want       []int32
	}{
		{"choice", "out = n > 7 ? x[7] : x[0]", []int32{1, 4}},
		{"branch", "out = x[1]; if x[0] < 0 { out = x[7] }", []int32{2, 5}},
		{"short circuit", "i = 0; for i < n and x[i] < 5 { i++ }; out = i", []int32{3, 1}},
		{"loop of no iterations", "out = x[2]; for i := range n - 3 { out = x[i+7] }", []int32{3, 6}},
		{"break", "out = 0; for i := range 100 { if i == n { break }; out += x[i] }", []int32{6, 15}},
	}) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			out, err := newKernel(t, "x[n] -> int32 out", c.body).Call(counting(2, 3))
			noError(t, err)
			wantElements(t, out, c.want...)
		})
	}
}

func TestAnAssertInALoopSparesTheOtherRows(t *testing.T) {
	t.Parallel()
	const rows, length, badRow = 70, 100, 33
	k := newKernel(t, "x[t], bad -> y[t]", "s = 0; for i := range t { assert x[i] != bad; s += x[i]; y[i] = s }")
	want := make([]int32, rows*length)
	for i := range want {
		if want[i] = int32(i + 1); i%length > 0 {
			want[i] += want[i-1]
		}
	}
	clear(want[badRow*length:][:length])
	eachVariant(t, func(t *testing.T, options ...any) {
		t.Helper()
		y, err := k.Call(append(options, counting(rows, length), badRow*length+40)...)
		noError(t, err)
		wantError(t, y.Wait(t.Context()), elemwise.ErrFault, "assert")
		noError(t, y.ClearFault())
		got := elements[int32](t, y)
		clear(got[badRow*length:][:length])
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the other rows (-want +got):\n%s", diff)
		}
	})
}
