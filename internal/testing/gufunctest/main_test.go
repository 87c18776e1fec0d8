// Package gufunctest_test compares generalized ufuncs with NumPy's answers, which
// testdata/generate.py records.
package gufunctest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

var isThinned = devicetest.IsThinned

func must[T any](value T, err error) T { return fixture.Must(value, err) }

var noError = fixture.NoError

func newKernel(t *testing.T, signature, body string) *elemwise.Kernel {
	t.Helper()
	k, err := elemwise.NewKernel(signature, body)
	noError(t, err)
	return k
}

// eachVariant runs a test with the options for the tuned variant, and for the generic one.
func eachVariant(t *testing.T, test func(t *testing.T, options ...any)) {
	t.Helper()
	t.Run("tuned", func(t *testing.T) { test(t) })
	t.Run("generic", func(t *testing.T) { test(t, elemwise.Generic()) })
}

func wantError(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want an error that is %q", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

func elements[T dtype.Element](t *testing.T, a *elemwise.Array) []T {
	t.Helper()
	got, err := elemwise.ToSlice[T](a)
	noError(t, err)
	return got
}

func wantElements[T dtype.Element](t *testing.T, a *elemwise.Array, want ...T) {
	t.Helper()
	if diff := cmp.Diff(want, elements[T](t, a), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
}
