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

	columns := int(math.Sqrt(float64(n)))/16*16 + 16
	rows := (n + columns - 1) / columns
	a, err := filledInC(on, t, []int{rows, columns}, func(ec *execContext, _ *queue.Stream, a *Array) error {
		row := HostView(multiples(columns, rows), []int{rows, 1}, nil)
		return arangeKernel().Run(values[0], values[1], row, multiples(1, columns), a, genericIfSmall(n), ec)
	})
	if err != nil {
		return nil, err
	}
	a.layout = layout.C([]int{n})
	return a, nil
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
