package stagetest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// outcome calls a kernel on 100,000 sevens, and returns the first line of its error, if any.
func outcome(t *testing.T, body string) string {
	t.Helper()
	scope := elemwise.NewScope(dev)
	defer func() { fixture.NoError(t, scope.Close()) }()
	k := testCase{Signature: "x[n] -> out", Body: body}.kernel(t)
	out, err := k.Call(elemwise.On(scope), slices.Repeat([]int32{7}, 100_000))
	if err == nil {
		_, err = elemwise.ToSlice[int64](out)
	}
	if err == nil {
		return ""
	}
	if !errors.Is(err, elemwise.ErrFault) {
		t.Fatal(err)
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	_, fault, found := strings.Cut(line, "body:")
	if !found {
		t.Fatalf("the fault names no place in the body: %v", err)
	}
	return "body:" + fault
}

const badIndex = `index 700000 is out of range for axis 0 of "x", which has size 100000`

func TestAStageFaultsJustWhereTheBodyDoes(t *testing.T) {
	for body, want := range map[string]string{
		"y = x[x * n]; out = sum(y - max(y))":                                 "body:1:7: " + badIndex,
		"out = sum(x[::-1]); _ = x[x[0] * n]":                                 "body:1:27: " + badIndex,
		"out = sum(where(x > 7, x[x * n], 0))":                                "",
		"y = x; if x[0] > 7 { y = x[x * n] }; out = sum(y)":                   "",
		"y = x ** (x - 7); out = sum(pad(y, 5) * 2 ** pad(x - 1, 5))":         "",
		"y = x ** (x - 1 - 6 * x // x); out = sum(concatenate((y, x, y)))":    "",
		"s = sum(x[1:]); if s < 0 { assert s < -5 }; out = s":                 "",
		"s = sum(x[1:]) * 0; assert s > 0; out = 0; for out < 9 { out += s }": "body:1:21: assertion failed",
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(want, outcome(t, body)); diff != "" {
				t.Errorf("the fault (-want +got):\n%s", diff)
			}
		})
	}
}

// An assert may let later indices go unchecked, so no stage may then run where it fails.
func TestAFailedAssertKeepsStagesInRange(t *testing.T) {
	for body, want := range map[string]string{
		"assert 9*n <= n; c = cumsum(x); out = sum(c[::-1] + x[8*n:9*n])":                             "body:1:1: assertion failed",
		"y = x; for i := range n { assert i < 3; y = cumsum(y)[::-1] + x[n-3+i] }; out = sum(y)":      "body:1:27: assertion failed",
		"y = x*0; for i := range n { assert 9*i < n; y[i] = x[9*i] + sort(x[:20])[1] }; out = sum(y)": "body:1:29: assertion failed",
		"c = cumsum(x); if c[0] > 0 { assert 700000 < n; c += x[700000] }; out = sum(c[::-1] * c)":    "body:1:56: " + badIndex,
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(want, outcome(t, body)); diff != "" {
				t.Errorf("the fault (-want +got):\n%s", diff)
			}
		})
	}
}
