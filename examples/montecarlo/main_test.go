package main

import (
	"encoding/json"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var noError = fixture.NoError

func TestPricesAgreeWithSciPy(t *testing.T) {
	var answers []struct {
		Market                      [4]float64
		Strikes, Prices, Deviations []float64
	}
	data, err := os.ReadFile("testdata/answers.json")
	noError(t, err)
	noError(t, json.Unmarshal(data, &answers))

	const perBatch = 4
	dev := devicetest.Open(t)
	for _, want := range answers {
		m := market{want.Market[0], want.Market[1], want.Market[2], want.Market[3]}
		prices, standardErrors, err := m.simulate(t.Context(), dev, want.Strikes, perBatch, 7)
		noError(t, err)
		for i, strike := range want.Strikes {
			standardError := want.Deviations[i] / math.Sqrt(perBatch*batches)
			if diff := cmp.Diff(want.Prices[i], m.blackScholes(strike), cmpopts.EquateApprox(1e-8, 0)) +
				cmp.Diff(want.Prices[i], prices[i], cmpopts.EquateApprox(0, 3*standardError)) +
				cmp.Diff(standardError, standardErrors[i], cmpopts.EquateApprox(0.02, 0)); diff != "" {
				t.Errorf("%+v at %g (-SciPy +got):\n%s", m, strike, diff)
			}
		}
	}
}

// The NumPy code in docs/random.md gives the same estimates.
func TestEveryDevicePrintsTheSameTable(t *testing.T) {
	dev := devicetest.Open(t)
	var out strings.Builder
	noError(t, run(t.Context(), dev, &out, 500_000, 1))
	want := "524288 paths on " + dev.Info().Name + `
strike  Monte Carlo  standard error  Black-Scholes
    80      24.6104          0.0265        24.5888
   100      10.4742          0.0204        10.4506
   120       3.2646          0.0120         3.2475
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNoPathsIsAnError(t *testing.T) {
	if err := run(t.Context(), devicetest.Open(t), io.Discard, 0, 1); err == nil {
		t.Error("it gave no error")
	}
}

func BenchmarkSimulate(b *testing.B) {
	const perBatch = 256
	dev := devicetest.Open(b)
	simulate := func() {
		_, _, err := stock.simulate(b.Context(), dev, strikes, perBatch, 1)
		noError(b, err)
	}
	simulate() // which compiles
	for b.Loop() {
		simulate()
	}
	b.ReportMetric(float64(b.N*len(strikes))*perBatch*batches/b.Elapsed().Seconds()/1e9, "Gpaths/s")
}
