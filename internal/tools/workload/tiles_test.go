package workload

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func TestTilesRepeatWithNoKernel(t *testing.T) {
	dev := open(t)
	tiles := NewTiles(dev)
	defer func() { check(t, tiles.Close()) }()
	download := func(a *elemwise.Array, err error) []byte {
		check(t, err)
		data, err := a.Bytes()
		check(t, err)
		check(t, a.Close())
		return data
	}

	for _, seed := range []string{"a", "b"} {
		for _, element := range []dtype.Type{dtype.Uint8, dtype.Float16} {
			want := bytes.Repeat(download(Random(dev, seed, element, tileElements)), 6)
			for _, rows := range []int{1, 1049, 5500} {
				if got := download(tiles.Random(seed, element, rows, 1000)); !bytes.Equal(got, want[:rows*1000*element.Size()]) {
					t.Errorf("%d rows of %s from seed %s are not the tile over and over", rows, element, seed)
				}
			}
		}
	}
	if diff := cmp.Diff(elemwise.CacheStats{}, dev.CacheStats()); diff != "" {
		t.Errorf("kernels ran (-want +got):\n%s", diff)
	}
}
