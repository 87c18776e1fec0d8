package bench

import (
	"errors"
	"fmt"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// tolerances says how far apart two orders of adding floats may end.
var tolerances = map[dtype.Type]struct {
	ofResult float64 // times the result's largest magnitude
	ofTerms  float64 // times that of the result for inputs with no signs
	absolute float64 // the step between subnormals
}{
	// The narrow types add in float32 and round once, so they get two steps, and the others 256.
	dtype.Float16:  {0x1p-9, 0x1p-22, 0x1p-24},
	dtype.BFloat16: {0x1p-6, 0x1p-22, 0x1p-133},
	dtype.Float32:  {0x1p-15, 0x1p-22, 0x1p-149},
	dtype.Float64:  {0x1p-44, 0x1p-51, 0x1p-1074},
}

// These all run in their generic variants, so each compiles once for a type.
var (
	spoilExact   = elemwise.MustKernel("T want -> T out", "out = ~want")
	spoilInexact = elemwise.MustKernel("T want -> T out", "out = isnan(want) ? 0 : nan")
	absolute     = elemwise.MustKernel("T x -> T x", "x = abs(x)")
	largestOf    = elemwise.MustKernel("x[n] -> float64 out", "out = max(isfinite(x) ? abs(x) : 0)")

	compareExact = elemwise.MustKernel("T got[n], T want[n] -> count, first",
		"wrong = got != want; count = sum(wrong); first = argmax(wrong)")
	compareInexact = elemwise.MustKernel("T got[n], T want[n], float64 limit -> count, first", `
		wrong = not (got == want or isnan(got) and isnan(want) or abs(got - want) <= limit)
		count = sum(wrong); first = argmax(wrong)`)
)

func isInexact(t dtype.Type) bool { return t.Kind() == dtype.Float || t.Kind() == dtype.Complex }

// spoil makes each element of out one that cannot pass for want's.
func spoil(out, want *elemwise.Array) error {
	if isInexact(want.DType()) {
		return spoilInexact.Run(want, out, elemwise.Generic())
	}
	return spoilExact.Run(want, out, elemwise.Generic())
}

// dropSigns leaves integers alone, since they may be indices.
func dropSigns(a *elemwise.Array) error {
	if !isInexact(a.DType()) {
		return nil
	}
	return absolute.Run(a, elemwise.Generic())
}

// largest returns the greatest finite magnitude, or 0 if there is none.
func largest(a *elemwise.Array) (float64, error) {
	if a.Size() == 0 {
		return 0, nil
	}
	out, err := largestOf.Call(a, elemwise.AllAxes(), elemwise.Generic())
	if err != nil {
		return 0, err
	}
	return take[float64](out)
}

// compare takes two arrays with no gaps and the same order in memory. Floats may be up to
// limit apart, and a NaN equals any other.
func compare(got, want *elemwise.Array, limit float64) error {
	size := want.Size()
	if size == 0 {
		return nil
	}
	got, want = got.AsStrided([]int{size}, []int{1}, 0), want.AsStrided([]int{size}, []int{1}, 0)
	kernel, args := compareExact, []any{got, want, elemwise.Generic()}
	if isInexact(want.DType()) {
		kernel, args = compareInexact, append(args, limit)
	}
	outputs, err := kernel.CallAll(args...)
	if err != nil {
		return err
	}
	count, countErr := take[int64](outputs[0])
	first, firstErr := take[int64](outputs[1])
	if err := errors.Join(countErr, firstErr); err != nil || count == 0 {
		return err
	}
	at := elemwise.At(int(first))
	return fmt.Errorf("%w in %d of %d elements: the first, number %d in memory, is %v and not %v",
		ErrMismatch, count, size, first, got.Index(at), want.Index(at))
}

// take returns an array's one element, and closes it.
func take[T dtype.Element](a *elemwise.Array) (T, error) {
	values, err := elemwise.ToSlice[T](a)
	if err := errors.Join(err, a.Close()); err != nil {
		var zero T
		return zero, err
	}
	return values[0], nil
}
