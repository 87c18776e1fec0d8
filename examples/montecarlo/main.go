// Montecarlo prices European call options by simulation, and checks them against Black and Scholes's formula.
//
//	go run ./examples/montecarlo [-paths 8388608] [-seed 1]
//
// A kernel draws each path's normal number where it needs it, so no array of paths is stored.
// A seed gives the same paths on every device.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"github.com/gpuelem/gpuelem/elemwise"
)

var (
	stock   = market{spot: 100, rate: 0.05, volatility: 0.2, years: 1}
	strikes = []float64{80, 100, 120}
)

func main() {
	paths := flag.Int("paths", 1<<23, "the least `number` of paths for each option")
	seed := flag.Int("seed", 1, "the `integer` that picks the paths")
	flag.Parse()
	log.SetFlags(0)
	dev, err := elemwise.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(context.Background(), dev, os.Stdout, *paths, *seed), dev.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dev *elemwise.Device, w io.Writer, paths, seed int) error {
	if paths < 1 || paths > 1<<40 {
		return fmt.Errorf("there must be from 1 to 2^40 paths, not %d", paths)
	}
	perBatch := (paths + batches - 1) / batches
	prices, standardErrors, err := stock.simulate(ctx, dev, strikes, perBatch, seed)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%d paths on %s\n", perBatch*batches, dev.Info().Name)
	fmt.Fprintln(w, "strike  Monte Carlo  standard error  Black-Scholes")
	for i, strike := range strikes {
		exact := stock.blackScholes(strike)
		fmt.Fprintf(w, "%6g  %11.4f  %14.4f  %13.4f\n", strike, prices[i], standardErrors[i], exact)
		if off := math.Abs(prices[i]-exact) / standardErrors[i]; !(off < 5) {
			return fmt.Errorf("that is %.1f standard errors from the formula", off)
		}
	}
	return nil
}
