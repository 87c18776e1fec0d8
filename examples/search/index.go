package main

import (
	"context"
	"errors"
	"math"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// One pass over a row gives both its sums. A zero row's cosine is NaN, which TopK would rank first.
var similarity = elemwise.MustKernel("row[n], query[n], bool allowed -> float32 score", `
	cosine = sum(row*query) / sqrt(sum(row*row))
	score = allowed && isfinite(cosine) ? cosine : -inf`)

// index is embeddings that stay on a device. Any number of goroutines may search it.
type index struct {
	dev  *elemwise.Device
	rows *elemwise.Array // float16, of shape (count, length)
	ids  *elemwise.Array // int64, one for each row
}

type hit struct {
	ID    int64
	Score float32
}

// newIndex uploads an embedding for each ID. They last as long as the device.
func newIndex(dev *elemwise.Device, ids []int64, embeddings []dtype.F16, length int) (*index, error) {
	rows, rowsErr := elemwise.FromSlice(dev, embeddings, len(ids), length)
	idArray, idsErr := elemwise.FromSlice(dev, ids)
	return &index{dev, rows, idArray}, errors.Join(rowsErr, idsErr)
}

// search returns up to k of the rows that a mask of bools allows, from the most like the query.
func (x *index) search(ctx context.Context, query []float32, allowed *elemwise.Array, k int) (hits []hit, err error) {
	stream, err := x.dev.NewStream()
	if err != nil {
		return nil, err
	}
	scope := elemwise.NewScope(stream) // closes all the arrays below
	defer func() { err = errors.Join(err, scope.Close(), stream.Close()) }()

	k = min(k, x.ids.Size())
	all, err := similarity.Call(x.rows, unit(query), allowed, elemwise.On(scope))
	if err != nil {
		return nil, err
	}
	best, places, err := all.TopK(k)
	if err != nil {
		return nil, err
	}
	found, err := x.ids.Take(places)
	if err != nil {
		return nil, err
	}

	scores, ids := make([]float32, k), make([]int64, k)
	if err := errors.Join(found.CopyTo(ctx, ids), best.CopyTo(ctx, scores)); err != nil {
		return nil, err
	}
	for i, score := range scores {
		if !math.IsInf(float64(score), -1) { // as the last are, if fewer than k rows may win
			hits = append(hits, hit{ids[i], score})
		}
	}
	return hits, nil
}

// unit scales a vector to length 1. A zero one becomes NaN, and so matches nothing.
func unit(v []float32) []float32 {
	squares := 0.0
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	scaled, scale := make([]float32, len(v)), 1/math.Sqrt(squares)
	for i, x := range v {
		scaled[i] = float32(float64(x) * scale)
	}
	return scaled
}
