package ordertest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// bodyCase is a kernel of testdata/bodies.py.
type bodyCase struct {
	Name, Signature, Body string
	IsQuick               bool // it is one of those that -short runs
	Calls                 []bodyCall
}

type bodyCall struct {
	Inputs []bodyInput
	Wants  []fixture.Array
}

// bodyInput is an array, or else a Go scalar.
type bodyInput struct {
	fixture.Array
	Int   *int
	Float *float64
}

func (in bodyInput) operand(t *testing.T, on elemwise.Place) any {
	t.Helper()
	switch {
	case in.Int != nil:
		return *in.Int
	case in.Float != nil:
		return *in.Float
	}
	a, err := elemwise.FromBytes(on, fixture.Type(t, in.Type), in.Data, elemwise.OrderC, in.Shape...)
	fixture.NoError(t, err)
	return a
}

// spelt is an array with a text for each element, which tells -0.0 from 0.0.
type spelt struct {
	Type     string
	Shape    []int
	Elements []string
}

func (c bodyCall) check(t *testing.T, k *elemwise.Kernel) {
	t.Helper()
	scope := elemwise.NewScope(dev)
	t.Cleanup(func() { fixture.NoError(t, scope.Close()) })
	args := []any{elemwise.On(scope), elemwise.Generic()}
	for _, in := range c.Inputs {
		args = append(args, in.operand(t, scope))
	}
	outputs, err := k.CallAll(args...)
	fixture.NoError(t, err)
	for i, answer := range c.Wants {
		data, err := outputs[i].Bytes()
		fixture.NoError(t, err)
		want := spelt{answer.Type, answer.Shape, fixture.Texts(fixture.Type(t, answer.Type), answer.Data)}
		got := spelt{outputs[i].DType().String(), outputs[i].Shape(), fixture.Texts(outputs[i].DType(), data)}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-NumPy +got):\n%s", k.Outputs()[i], diff)
		}
	}
}

func TestBodiesGiveNumPysAnswers(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.LoadFile[[]bodyCase](t, "testdata/bodies.json.gz") {
		t.Run(c.Name, func(t *testing.T) {
			if testing.Short() && !c.IsQuick {
				t.Skip("-short leaves out the bodies that have many launches")
			}
			t.Parallel()
			k, err := elemwise.NewKernel(c.Signature, c.Body)
			fixture.NoError(t, err)
			for i, call := range c.Calls {
				t.Run(fmt.Sprint(i), func(t *testing.T) { call.check(t, k) })
			}
		})
	}
}

func TestBodiesThatAreRefused(t *testing.T) {
	t.Parallel()
	matrix, err := elemwise.FromSlice(dev, []float32{1, 2, 3, 4}, 2, 2)
	fixture.NoError(t, err)
	var all strings.Builder
	for line := range strings.Lines(`sort(s)
sort(x * 1j)
sort(a, axis=2)
sort(x, kind='radix')
sort(x, descending=s)
sort(x, order='name')
sort(arange(int64(x[0])))
x.sort()
x.partition(1)
lexsort(x)
lexsort(a)
lexsort(zeros((2000, 2)))
lexsort([])
lexsort((x, s))
lexsort((x, a))
lexsort((x, x[1:]))
lexsort((x, x * 1j))
partition(x)
partition(x, [])
partition(x, s)
partition(x, true)
partition(x, 5)
partition(x, (0, -6))
partition(x, k)
partition(x, int64(a))
argpartition(x, 1, kind='stable')
searchsorted(a, s)
searchsorted(s, x)
searchsorted(x, 1j)
searchsorted(x, s, 'middle')
searchsorted(x, x, sorter=x)
searchsorted(x, s, sorter=int64(a))
searchsorted(x, x, sorter=arange(3))
percentile(x, (50, 101))
digitize(x, ((1, 2), (3, 4)))
_quantiles(x, x)`) {
		body := "out = sum(" + strings.TrimSpace(line) + ")"
		k, err := elemwise.NewKernel("x[n], a[h,w], s, k -> out", body)
		if err == nil {
			_, err = k.Call(make([]float32, 5), matrix, 1.5, 7, elemwise.On(dev))
		}
		if err == nil {
			t.Fatalf("%s is not refused", body)
		}
		all.WriteString(err.Error() + "\n\n")
	}
	fixture.Golden(t, "testdata/bodies_errors.txt", all.String())
}

func TestIndicesFromTheDataFault(t *testing.T) {
	t.Parallel()
	k, err := elemwise.NewKernel("x[n], kth[m], sorter[n] -> out",
		"out = partition(x, kth)[0] + searchsorted(x, 0, sorter=sorter)")
	fixture.NoError(t, err)
	for _, c := range []struct {
		kth, sorter []int32
		want        string
	}{
		{[]int32{0, 3}, []int32{0, 1, 2}, "kth 3 is out of range for an axis of size 3"},
		{[]int32{-4}, []int32{0, 1, 2}, "kth -4 is out of range for an axis of size 3"},
		{[]int32{-3}, slices.Repeat([]int32{9}, 3), `index 9 is out of range for axis 0 of "x", which has size 3`},
	} {
		out, err := k.Call([]float32{1, 2, 3}, c.kth, c.sorter, elemwise.On(dev), elemwise.Generic())
		if err == nil {
			err = out.Wait(t.Context())
		}
		if !errors.Is(err, elemwise.ErrFault) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want the fault %q", err, c.want)
		}
	}
}

func TestARankFromTheDataFaults(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("x[n], k[1] -> out", "out = sort(x)[k[0]]")
	for n, rank := range map[int]int32{0: 0, 3: 3, 4: -5} {
		out, err := k.Call(make([]float32, n), []int32{rank}, elemwise.On(dev), elemwise.Generic())
		if err == nil {
			err = out.Wait(t.Context())
		}
		if want := fmt.Sprint("index ", rank, " is out of range"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v for %d elements, want %q", err, n, want)
		}
	}
}

// The keys are the same for all cores here, so they are put in order once.
func TestCoresThatShareTheirKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the bodies that have many launches")
	}
	t.Parallel()
	for _, n := range []int{101, 5001} {
		x, last := make([]float32, n), float32(n-1)
		for i := range x {
			x[i] = last - float32(i)
		}
		for _, c := range []struct {
			body          string
			perCore, want []float32
		}{
			{"out = (sort(x) * v)[3]", []float32{1, -2}, []float32{3, -6}},
			{"out = sort(x)[int8(v)]", []float32{0, -1, 2, 1, 2}, []float32{0, last, 2, 1, 2}},
			{"out = float32(argsort(x)[int8(v)])", []float32{0, -1, 2, 1}, []float32{last, 0, last - 2, last - 1}},
			{"out = v - median(x)", []float32{0, 7}, []float32{-last / 2, 7 - last/2}},
			{"out = quantile(x, v)", []float32{0, 0.125, 0.5, 1}, []float32{0, last / 8, last / 2, last}},
			{"out = float32(digitize(v, sort(x)))", []float32{-1, 3, 3.5, 1e6}, []float32{0, 4, 4, last + 1}},
		} {
			out := fixture.Must(elemwise.MustKernel("x[n], v -> out", c.body).Call(x, c.perCore, elemwise.On(dev)))
			if diff := cmp.Diff(c.want, fixture.Must(elemwise.ToSlice[float32](out))); diff != "" {
				t.Errorf("%s of %d elements (-want +got):\n%s", c.body, n, diff)
			}
		}
	}
}

func TestAnAssertInALoopThatSorts(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("a[m,n], q[m] -> out[m]", "for i := range m { out[i] = quantile(a[i], q[i]) }")
	a := fixture.Must(elemwise.Zeros(dev, dtype.Float32, 50, 100))
	for _, bad := range []int{0, 49} {
		q := make([]float32, 50)
		q[bad] = 2
		err := fixture.Must(k.Call(a, q)).Wait(t.Context())
		if !errors.Is(err, elemwise.ErrFault) || !strings.Contains(err.Error(), "a quantile must be from 0 to 1") {
			t.Errorf("got %v for a bad q in iteration %d", err, bad)
		}
	}
	fixture.NoError(t, fixture.Must(k.Call(a, make([]float32, 50))).Wait(t.Context()))
}
