package gufunctest_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

// slice is Python's, with nil for a bound that is left out.
type slice struct {
	start, stop *int
	step        int
}

func randomSlice(r *rand.Rand) slice {
	bound := func() *int {
		if r.IntN(3) == 0 {
			return nil
		}
		return new(r.IntN(19) - 9)
	}
	return slice{bound(), bound(), []int{1, 1, 2, 3, 7, -1, -1, -2, -3}[r.IntN(9)]}
}

func (s slice) String() string {
	text := func(bound *int) string {
		if bound == nil {
			return ""
		}
		return strconv.Itoa(*bound)
	}
	return fmt.Sprintf("%s:%s:%d", text(s.start), text(s.stop), s.step)
}

// of returns the elements that Python picks.
func (s slice) of(x []int32) (picked []int32) {
	first, end := 0, len(x)
	if s.step < 0 {
		first, end = len(x)-1, -1
	}
	place := func(bound *int, otherwise int) int {
		if bound == nil {
			return otherwise
		}
		i := *bound
		if i < 0 {
			i += len(x)
		}
		return min(max(i, min(first, end)), max(first, end))
	}
	for i, stop := place(s.start, first), place(s.stop, end); (stop-i)*s.step > 0; i += s.step {
		picked = append(picked, x[i])
	}
	return picked
}

// sliced is what a kernel finds out about a slice of 1, 2, 3 and so on.
type sliced struct {
	Length  int32
	Read    []int32 // its elements, and then zeros
	Written []int32 // zeros, but for 1, 2, 3 and so on where those elements were
}

func expected(picked []int32, n int) sliced {
	want := sliced{int32(len(picked)), make([]int32, n), make([]int32, n)}
	for i, v := range picked {
		want.Read[i], want.Written[v-1] = v, int32(i+1)
	}
	return want
}

// slicing returns the statements that fill one row of each output.
func slicing(row int, index string) string {
	return fmt.Sprintf(`
		length[%[1]d] = len(x%[2]s)
		read[%[1]d, :len(x%[2]s)] = x%[2]s
		written[%[1]d]%[2]s = arange(len(x%[2]s)) + 1`, row, index)
}

const slicingOutputs = "int32 length[rows], int32 read[rows,n], int32 written[rows,n]"

// callSlicing returns what a kernel found for each core and row.
func callSlicing(t *testing.T, k *elemwise.Kernel, n int, args ...any) (found []sliced) {
	t.Helper()
	out, err := k.CallAll(append([]any{counting(n)}, args...)...)
	noError(t, err)
	read, written := elements[int32](t, out[1]), elements[int32](t, out[2])
	for i, length := range elements[int32](t, out[0]) {
		found = append(found, sliced{length, append([]int32{}, read[i*n:][:n]...), append([]int32{}, written[i*n:][:n]...)})
	}
	return found
}

func TestLiteralSlicesAgreeWithPython(t *testing.T) {
	t.Parallel()
	const rows = 24
	r := rand.New(rand.NewPCG(1, 2))
	var body strings.Builder
	chains, texts := make([][]slice, rows), make([]string, rows)
	for row := range chains {
		for range 1 + row%3/2 { // every third is a slice of a slice
			s := randomSlice(r)
			chains[row], texts[row] = append(chains[row], s), texts[row]+"["+s.String()+"]"
		}
		body.WriteString(slicing(row, texts[row]))
	}
	k := newKernel(t, "x[n] -> "+slicingOutputs, body.String())
	check := func(t *testing.T, n int, options ...any) {
		t.Helper()
		found := callSlicing(t, k, n, append(options, elemwise.Dim("rows", rows))...)
		for row, chain := range chains {
			picked := elements[int32](t, counting(n))
			for _, s := range chain {
				picked = s.of(picked)
			}
			if diff := cmp.Diff(expected(picked, n), found[row]); diff != "" {
				t.Errorf("x%s of %d elements (-Python +got):\n%s", texts[row], n, diff)
			}
		}
	}
	for n := range 24 {
		check(t, n, elemwise.Generic())
	}
	check(t, 6)
	check(t, 100)
}

func TestComputedSlicesAgreeWithPython(t *testing.T) {
	t.Parallel()
	steps := []int{1, 2, 3, -1, -2, -5}
	var body strings.Builder
	for row, step := range steps {
		body.WriteString(slicing(row, fmt.Sprintf("[start:stop:%d]", step)))
	}
	k := newKernel(t, "x[n], start, stop -> "+slicingOutputs, body.String())
	r := rand.New(rand.NewPCG(3, 4))
	check := func(t *testing.T, n int, options ...any) {
		t.Helper()
		starts, stops := []int64{-1 << 63, 1<<63 - 1, 1 << 32}, []int64{1<<63 - 1, -1 << 63, -1 << 32}
		for range 200 {
			starts, stops = append(starts, int64(r.IntN(2*n+7)-n-3)), append(stops, int64(r.IntN(2*n+7)-n-3))
		}
		x := elements[int32](t, counting(n))
		found := callSlicing(t, k, n, append(options, starts, stops, elemwise.Dim("rows", len(steps)))...)
		for i := range len(starts) * len(steps) {
			core := i / len(steps)
			s := slice{new(int(starts[core])), new(int(stops[core])), steps[i%len(steps)]}
			if diff := cmp.Diff(expected(s.of(x), n), found[i]); diff != "" {
				t.Fatalf("x[%v] of %d elements (-Python +got):\n%s", s, n, diff)
			}
		}
	}
	for n := range 12 {
		check(t, n, elemwise.Generic())
	}
	check(t, 5)
	check(t, 40)
}
