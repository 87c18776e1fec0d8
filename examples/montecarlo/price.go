package main

import (
	"context"
	"errors"
	"math"

	"github.com/gpuelem/gpuelem/elemwise"
)

// batches is how many parts an option's paths are in. Each has a thread, so there are enough to fill a GPU.
const batches = 1 << 18

var (
	// A path's number is its counter, so all the strikes meet the same paths.
	batchValue = elemwise.MustKernel("spot, rate, volatility, years, strike, paths, seed -> value", `
		drift, spread = (rate - volatility**2/2) * years, volatility * sqrt(years)
		total = 0
		for i := range paths {
			final = spot * exp(drift + spread*normal(seed, index(-1)*paths + i))
			total += maximum(final - strike, 0)
		}
		value = exp(-rate*years) * total/paths`)
	// The batches are independent, so their spread gives the error of their mean.
	estimate = elemwise.MustKernel("value[n] -> price, error", "price = mean(value); error = std(value, ddof=1) / sqrt(n)")
)

// market is a stock that pays no dividend, from now until the options expire.
type market struct{ spot, rate, volatility, years float64 }

// simulate estimates the price of a call at each strike, from perBatch paths in each batch.
func (m market) simulate(
	ctx context.Context, on elemwise.Place, strikes []float64, perBatch, seed int,
) (prices, standardErrors []float64, err error) {
	scope := elemwise.NewScope(on)
	defer func() { err = errors.Join(err, scope.Close()) }()

	// A column of strikes broadcasts against a row of batches, which no array has.
	column, err := elemwise.FromSlice(scope, strikes, len(strikes), 1)
	if err != nil {
		return nil, nil, err
	}
	values, err := batchValue.Call(m.spot, m.rate, m.volatility, m.years, column, perBatch, seed, elemwise.Shape(batches))
	if err != nil {
		return nil, nil, err
	}
	out, err := estimate.CallAll(values)
	if err != nil {
		return nil, nil, err
	}
	prices, standardErrors = make([]float64, len(strikes)), make([]float64, len(strikes))
	return prices, standardErrors, errors.Join(out[0].CopyTo(ctx, prices), out[1].CopyTo(ctx, standardErrors))
}

// blackScholes returns the exact price of a call.
func (m market) blackScholes(strike float64) float64 {
	spread := m.volatility * math.Sqrt(m.years)
	d := (math.Log(m.spot/strike)+m.rate*m.years)/spread + spread/2
	return m.spot*normalCDF(d) - strike*math.Exp(-m.rate*m.years)*normalCDF(d-spread)
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
