package stagetest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// The workloads are those of testdata/bench/jobs, at the root of the repository.
func TestWorkloadsGiveNumPysAnswers(t *testing.T) {
	ways := variants
	if devicetest.IsThinned() {
		ways = variants[:1]
	}
	for _, c := range fixture.Sample(2, fixture.Load[answers](t).Workloads) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t, ways)
		})
	}
}
