package workload

import (
	"errors"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// tileElements is prime, so that the rows of an array do not repeat in step with it.
const tileElements = 1_048_573

// Tiles makes large random arrays at the speed of a device, by repeating a tile that the
// host makes once for each seed and type. It is for one goroutine.
type Tiles struct {
	dev   *elemwise.Device
	tiles map[tileKey]*elemwise.Array
}

type tileKey struct {
	seed  string
	dtype dtype.Type
}

// NewTiles returns a Tiles for dev. The caller closes it.
func NewTiles(dev *elemwise.Device) *Tiles { return &Tiles{dev, map[tileKey]*elemwise.Array{}} }

// Random returns the first elements of [Random], over and over.
func (ts *Tiles) Random(seed string, t dtype.Type, shape ...int) (_ *elemwise.Array, err error) {
	if layout.CheckShape(shape) != nil || layout.Size(shape) <= tileElements {
		return Random(ts.dev, seed, t, shape...)
	}
	tile, known := ts.tiles[tileKey{seed, t}]
	if !known {
		if tile, err = Random(ts.dev, seed, t, tileElements); err != nil {
			return nil, err
		}
		ts.tiles[tileKey{seed, t}] = tile
	}
	a, err := elemwise.Empty(ts.dev, t, shape...)
	if err != nil {
		return nil, err
	}
	// These are copies between contiguous ranges, which compile nothing.
	flat := a.Reshape(a.Size())
	err = flat.Index(elemwise.To(tileElements)).CopyFrom(tile)
	for done := tileElements; done < a.Size() && err == nil; done *= 2 {
		count := min(done, a.Size()-done)
		err = flat.Index(elemwise.Range(done, done+count)).CopyFrom(flat.Index(elemwise.To(count)))
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close frees the tiles, but not the arrays that were made from them.
func (ts *Tiles) Close() error {
	var errs []error
	for _, tile := range ts.tiles {
		errs = append(errs, tile.Close())
	}
	return errors.Join(errs...)
}
