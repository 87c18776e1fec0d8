package workload

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/operand"
)

const (
	// A run of elements has a generator of its own, so the data does not depend on
	// how many cores make it.
	runElements = 1 << 18
	// The host holds one piece at a time, so an array may be larger than its memory.
	pieceElements = 32 * runElements
)

// Random returns an array whose elements depend only on seed and t. Floats and
// the parts of complex numbers are standard normal; other types take each of
// their values equally often.
func Random(dev *elemwise.Device, seed string, t dtype.Type, shape ...int) (*elemwise.Array, error) {
	return generate(dev, seed, operand.Random{DType: t, Shape: shape})
}

func generate(dev *elemwise.Device, seed string, r operand.Random) (*elemwise.Array, error) {
	t := r.DType
	a, err := elemwise.Empty(dev, t, r.Shape...)
	if err != nil {
		return nil, err
	}
	flat := a.Reshape(a.Size())
	buffer := make([]byte, min(a.Size(), pieceElements)*t.Size())
	for start := 0; start < a.Size(); start += pieceElements {
		count := min(pieceElements, a.Size()-start)
		var runs sync.WaitGroup
		for i := 0; i < count; i += runElements {
			run := buffer[i*t.Size() : min(i+runElements, count)*t.Size()]
			runs.Go(func() { fill(run, r, start+i, generator(seed, start+i)) })
		}
		runs.Wait()
		if err := upload(dev, flat.Index(elemwise.Range(start, start+count)), buffer[:count*t.Size()]); err != nil {
			return nil, errors.Join(err, a.Close())
		}
	}
	return a, nil
}

func generator(seed string, firstElement int) *rand.Rand {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", seed, firstElement))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
}

func fill(data []byte, r operand.Random, first int, rng *rand.Rand) {
	if r.Pattern != (operand.Pattern{}) {
		fillPattern(data, r, first, rng)
		return
	}
	switch t := r.DType; t.Kind() {
	case dtype.Boolean:
		for i := range data {
			data[i] = byte(rng.Uint64() & 1)
		}
	case dtype.Signed, dtype.Unsigned:
		var word [8]byte
		for i := 0; i < len(data); i += len(word) {
			binary.LittleEndian.PutUint64(word[:], rng.Uint64())
			copy(data[i:], word[:])
		}
	default:
		part := t.Real()
		for i, size := 0, part.Size(); i < len(data); i += size {
			operand.PutFloat(data[i:], part, rng.NormFloat64())
		}
	}
}

func upload(dev *elemwise.Device, dst *elemwise.Array, data []byte) error {
	piece, err := elemwise.FromBytes(dev, dst.DType(), data, elemwise.OrderC, dst.Shape()...)
	if err != nil {
		return err
	}
	return errors.Join(dst.CopyFrom(piece), piece.Close())
}
