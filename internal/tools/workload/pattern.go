package workload

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// fillPattern makes the elements of r from the one at index first on. It needs no sort: of the n
// elements of an ordered row, each is drawn from its own nth of the distribution.
func fillPattern(data []byte, r operand.Random, first int, rng *rand.Rand) {
	length, stride := 1, 1
	if r.Direction != "" {
		length, stride = r.Shape[r.Axis], layout.Size(r.Shape[r.Axis+1:])
	}
	size, share := r.DType.Size(), math.MaxUint64/uint64(length)
	for i := range len(data) / size {
		place := (first + i) / stride % length
		if r.Direction == operand.Descending {
			place = length - 1 - place
		}
		putQuantile(data[i*size:][:size], r, uint64(place)*share+rng.Uint64N(share))
	}
}

// putQuantile stores the value that fraction/2^64 of r's distribution lies below.
func putQuantile(element []byte, r operand.Random, fraction uint64) {
	whole, _ := bits.Mul64(fraction, uint64(r.Below))
	dropped := 64 - 8*len(element)
	switch kind := r.DType.Kind(); {
	case kind == dtype.Float && r.Below > 0:
		operand.PutFloat(element, r.DType, float64(whole))
	case kind == dtype.Float:
		centred := (float64(fraction>>12)+0.5)/(1<<51) - 1 // which is never -1 or 1
		operand.PutFloat(element, r.DType, math.Sqrt2*math.Erfinv(centred))
	case r.Below > 0:
		putLowBytes(element, whole)
	case kind == dtype.Boolean:
		putLowBytes(element, fraction>>63)
	case kind == dtype.Signed:
		putLowBytes(element, (fraction^1<<63)>>dropped)
	default:
		putLowBytes(element, fraction>>dropped)
	}
}

func putLowBytes(element []byte, n uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], n)
	copy(element, word[:])
}
