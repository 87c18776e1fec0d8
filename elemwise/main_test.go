package elemwise_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// dev is the device that GPUELEM_DEVICE chooses, in its strict mode.
var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

func must[T any](value T, err error) T { return fixture.Must(value, err) }

var noError = fixture.NoError

// open opens another device of dev's kind.
var open = devicetest.Open

func arrayOf[T dtype.Element](values ...T) *elemwise.Array {
	return must(elemwise.FromSlice(dev, values))
}

// counting returns 0, 1, 2 and so on in the given shape.
func counting[T int32 | int64 | float32](shape ...int) *elemwise.Array {
	values := make([]T, elemwise.Placeholder(dtype.Bool, shape...).Size())
	for i := range values {
		values[i] = T(i)
	}
	return must(elemwise.FromSlice(dev, values, shape...))
}

func call(body string, args ...any) *elemwise.Array {
	return must(elemwise.MustKernel("", body).Call(args...))
}

func wantElements[T dtype.Element](t *testing.T, a *elemwise.Array, want ...T) {
	t.Helper()
	got, err := elemwise.ToSlice[T](a)
	noError(t, err)
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err, kind error, message string) {
	t.Helper()
	if diff := cmp.Diff(message, fmt.Sprint(err)); diff != "" || !errors.Is(err, kind) {
		t.Errorf("is %q: %v; message (-want +got):\n%s", kind, errors.Is(err, kind), diff)
	}
}

func wantStats(t *testing.T, d *elemwise.Device, want elemwise.CacheStats) {
	t.Helper()
	if diff := cmp.Diff(want, d.CacheStats()); diff != "" {
		t.Errorf("counts (-want +got):\n%s", diff)
	}
}

func errorOf[T any](_ T, err error) error { return err }
