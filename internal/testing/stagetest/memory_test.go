package stagetest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestArraysThatAreWrittenSharedAndCarriedMeanWhatTheyDoInNumPy(t *testing.T) {
	for i, c := range fixture.Sample(3, fixture.Load[answers](t).Memory) {
		ways := []variant{variants[0], variants[1+i%3]}
		if devicetest.IsThinned() {
			ways = ways[:1]
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t, ways)
		})
	}
}
