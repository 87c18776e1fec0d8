package scalar

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
)

// IsInteger reports whether t is signed or unsigned, as the type of an index must be.
func IsInteger(t dtype.Type) bool { return t.Kind() == dtype.Signed || t.Kind() == dtype.Unsigned }

// CheckIndices refuses any of some integers on the host that is below lowest, or not below an axis's size.
// It lets elements of any other type through.
func CheckIndices(t dtype.Type, data []byte, axis, lowest, size int) error {
	if !IsInteger(t) {
		return nil
	}
	unused := 64 - 8*t.Size()
	for element := range slices.Chunk(data, t.Size()) {
		var word [8]byte
		copy(word[:], element)
		n := binary.LittleEndian.Uint64(word[:])
		if t.Kind() == dtype.Signed {
			n = uint64(int64(n) << unused >> unused)
		}
		v := Value{DType: t, Weak: true, Bits: [2]uint64{n}}
		if n >= uint64(size) && (v.Sign() >= 0 || int64(n) < int64(lowest)) {
			return fmt.Errorf("index %s is out of range for axis %d, which has size %d", v, axis, size)
		}
	}
	return nil
}
