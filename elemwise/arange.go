package elemwise

import (
	"math"
	"math/big"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/queue"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// arangeKernel rounds as NumPy does, which steps by the difference of the first
// two elements. An element's index is the sum of two small broadcast arrays.
var arangeKernel = sync.OnceValue(func() *Kernel {
	return libraryKernel("arange", "T first, T second, int64 row, int64 column -> out",
		"i = row + column; out = i == 0 ? first : i == 1 ? second : first + T(i) * (second - first)")
})

// Arange returns start, start+step and so on, up to but not including stop, as
// numpy.arange does. The type must be a float type, or an integer type if the
// bounds are integers.
func Arange[N int | float64](on Place, t dtype.Type, start, stop, step N) (*Array, error) {
	if !hasArange(t) {
		return nil, errs.Newf(ErrType, "Arange needs an integer or float type, not %s", t)
	}
	n, ok := arangeSize(start, stop, step)
	if !ok {
		return nil, errs.Newf(ErrShape, "there is no array from %v to %v in steps of %v", start, stop, step)
	}
	if n == 0 {
		return Empty(on, t, 0)
	}

	// If the last fits in the type, so do those between.
	var values [3]scalar.Value
	for i, index := range [...]int{0, min(1, n-1), n - 1} {
		weak, _ := scalar.From(start + N(index)*step)
		v, err := weak.To(t, dtype.SameKind)
		if err != nil {
			return nil, errs.Newf(ErrType, "Arange: %w", err)
		}
		values[i], _ = v.To(arangeSteps(t), dtype.Safe)
	}

	a, err := filledInC(on, t, matrixFor(n), func(ec *execContext, _ *queue.Stream, a *Array) error {
		row, column := flatIndices(a)
		return arangeKernel().Run(values[0], values[1], row, column, a, genericIfSmall(n), ec)
	})
	if err != nil {
		return nil, err
	}
	a.layout = layout.C([]int{n})
	return a, nil
}

// matrixFor returns the shape of a nearly square matrix that has at least n elements.
func matrixFor(n int) []int {
	columns := int(math.Sqrt(float64(n)))/16*16 + 16
	return []int{(n + columns - 1) / columns, columns}
}

// flatIndices returns two small operands whose sum counts a matrix's elements in C order.
func flatIndices(matrix *Array) (row Host, column []int) {
	rows, columns := matrix.layout.Shape[0], matrix.layout.Shape[1]
	return HostView(multiples(columns, rows), []int{rows, 1}, nil), multiples(1, columns)
}

func hasArange(t dtype.Type) bool { return t.Kind() >= dtype.Unsigned && t.Kind() <= dtype.Float }

// arangeSteps returns the type to count in, so that the index is not rounded to a half.
func arangeSteps(t dtype.Type) dtype.Type {
	if t.Size() == 2 && t.Kind() == dtype.Float {
		return dtype.Float32
	}
	return t
}

func arangeSize[N int | float64](start, stop, step N) (n int, ok bool) {
	size := math.Ceil((float64(stop) - float64(start)) / float64(step))
	if step == 0 || math.IsNaN(size) || size > 1<<57 {
		return 0, false
	}
	if _, exact := any(step).(int); exact {
		// The size is minus the floor of (start - stop) / step.
		distance := new(big.Int).Sub(big.NewInt(int64(start)), big.NewInt(int64(stop)))
		steps := new(big.Rat).SetFrac(distance, big.NewInt(int64(step)))
		if steps.Sign() >= 0 {
			return 0, true
		}
		return -int(new(big.Int).Div(steps.Num(), steps.Denom()).Int64()), true
	}
	return int(max(size, 0)), true
}

func multiples(of, count int) []int {
	list := make([]int, count)
	for i := range list {
		list[i] = i * of
	}
	return list
}

var linspaceKernel = sync.OnceValue(func() *Kernel {
	return libraryKernel("linspace", "float64 start, float64 stop, int64 steps -> T out",
		"out = index(0) == steps ? stop : index(0) * ((stop - start) / steps) + start")
})

// Linspace returns n evenly spaced numbers from start to stop, with both ends, as numpy.linspace does. The type must
// be a float type.
func Linspace(on Place, t dtype.Type, start, stop float64, n int) (*Array, error) {
	if t.Kind() != dtype.Float {
		return nil, errs.Newf(ErrType, "Linspace needs a float type, not %s", t)
	}
	return filledInC(on, t, []int{n}, func(ec *execContext, _ *queue.Stream, a *Array) error {
		return linspaceKernel().Run(start, stop, int64(max(n-1, 1)), a, genericIfSmall(n), ec)
	})
}
