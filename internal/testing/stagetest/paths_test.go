package stagetest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestANameMayHaveOneShapeOnlyForTheCallsSizes(t *testing.T) {
	for _, c := range fixture.Sample(1, fixture.Load[answers](t).Paths) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t, variants[:1])
		})
	}
}

func TestSizesThatDifferBetweenPathsAreRefused(t *testing.T) {
	for body, want := range map[string]string{
		"a = u * 2; for i := range 3 { a = pad(a[2:-2], 2) }; out = sum(a)": `"a" has size 3 on one path, and 4 on another`,
		"a = u * 2; if u[0] > 0 { a = v[:m] + 1 }; out = sum(a)":            `"a" has size 2 on one path, and 3 on another`,
	} {
		k := testCase{Signature: "u[m], v[n] -> out", Body: body}.kernel(t)
		_, err := k.Explain(elemwise.Placeholder(dtype.Int32, 3), elemwise.Placeholder(dtype.Int32, 2))
		if !errors.Is(err, elemwise.ErrShape) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an ErrShape with %q", err, want)
		}
	}
}

func TestANameThatIsNotUsedAgainMayHaveAnyShape(t *testing.T) {
	k := testCase{Signature: "u[m], v[n] -> out", Body: "a = u * 2; if a[0] > 0 { a = v[:m] + 1 }; out = u[0]"}.kernel(t)
	_, err := k.Explain(elemwise.Placeholder(dtype.Int32, 3), elemwise.Placeholder(dtype.Int32, 2))
	fixture.NoError(t, err)
}
