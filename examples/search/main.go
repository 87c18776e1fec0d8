// Search finds the embeddings that are most like some queries, from several goroutines at once.
//
// Its kernels come from an embedded bundle, so on a GPU it needs the driver alone:
//
//	GPUELEM_NVRTC=off go run ./examples/search
//
// go generate records the kernels that a run uses, and builds the bundle again.
package main

//go:generate rm -f kernels.toml
//go:generate env GPUELEM_RECORD=kernels.toml go run .
//go:generate go run ../../cmd/gpuelem warm kernels.toml --arch sm_80,sm_90 --bundle kernels.bundle

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

//go:embed kernels.bundle
var bundle []byte

const count, length, queries, firstID = 10_000, 768, 6, 500_000

func main() {
	dev, err := elemwise.Open("auto", elemwise.WithBundle(bundle))
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(context.Background(), dev, os.Stdout), dev.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dev *elemwise.Device, w io.Writer) error {
	random := rand.New(rand.NewPCG(1, 2))
	ids, inStock := make([]int64, count), make([]bool, count)
	for i := range ids {
		ids[i], inStock[i] = firstID+int64(i), i%3 != 2
	}
	embeddings := make([]dtype.F16, count*length)
	for i := range embeddings {
		embeddings[i] = dtype.NewF16(random.NormFloat64())
	}
	catalogue, err := newIndex(dev, ids, embeddings, length)
	if err != nil {
		return err
	}
	allowed, err := elemwise.FromSlice(dev, inStock)
	if err != nil {
		return err
	}

	// Query i is a noisy copy of row i, which it finds unless that is out of stock.
	var results [queries][]hit
	all, ctx := errgroup.WithContext(ctx)
	for i := range results {
		query := make([]float32, length)
		for j := range query {
			query[j] = embeddings[i*length+j].Float32() + float32(random.NormFloat64())
		}
		all.Go(func() (err error) {
			results[i], err = catalogue.search(ctx, query, allowed, 3)
			return err
		})
	}
	if err := all.Wait(); err != nil {
		return err
	}

	for i, hits := range results {
		fmt.Fprintf(w, "like %d:", ids[i])
		for _, h := range hits {
			fmt.Fprintf(w, "  %d (%.2f)", h.ID, h.Score)
		}
		fmt.Fprintln(w)
	}
	stats := dev.CacheStats()
	fmt.Fprintf(w, "on %s: %d kernels came from the bundle, and %d were compiled\n",
		dev.Info().ID, stats.BundleHits, stats.Compiles)
	return nil
}
