package elemwise

import (
	"slices"
	"sync"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// A launch costs as much as copying many thousands of elements. So small parts are copied together, by a
// kernel that finds each element's part in a table of their addresses.

const (
	minBatch       = 16      // parts
	maxBatchedSize = 1 << 16 // elements, on average
)

// batchKernel sees the result as a matrix, of which each part has some columns. The table has each part's first
// column, then the count of columns, and then each part's address or 0. An element's index is high + low.
var batchKernel = sync.OnceValue(func() *Kernel {
	k := MustCUDAKernel("uint64 table, int64 parts, int64 size, int64 high, int64 low -> T out", `
		const long long* starts = (const long long*)table;
		const long long row = (high + low) / starts[parts], column = (high + low) % starts[parts];
		long long first = 0, end = parts;
		while (end - first > 1) {
			const long long middle = (first + end) / 2;
			if (column < starts[middle]) end = middle; else first = middle;
		}
		const T* part = (const T*)starts[parts + 1 + first];
		out = 0;
		if (part && high + low < size) out = part[row * (starts[first + 1] - starts[first]) + column - starts[first]];`, "")
	k.name = "concatenate"
	return k
})

// bitsOfSize has a type for each size, so that the types of one size share a kernel.
var bitsOfSize = map[int]dtype.Type{
	1: dtype.Uint8, 2: dtype.Uint16, 4: dtype.Uint32, 8: dtype.Uint64, 16: dtype.Complex128,
}

// batch is the parts of a join that one launch copies. It is nil if there are too few, or they are too large.
type batch struct {
	dtype dtype.Type
	size  int // of the result
	parts []*Array
	table []int64
}

func (j *joining) batchOf(t dtype.Type, shape []int) *batch {
	b := &batch{dtype: t, size: layout.Size(shape)}
	inner := layout.Size(shape[j.axis+1:])
	starts, addresses := make([]int64, len(j.parts)+1), make([]int64, len(j.parts))
	for i, part := range j.parts {
		starts[i+1] = starts[i] + int64(j.length(part)*inner)
		if b.has(part) {
			b.parts, addresses[i] = append(b.parts, part), int64(part.address())
		}
	}
	if len(b.parts) < minBatch || b.size/len(b.parts) > maxBatchedSize {
		return nil
	}
	b.table = slices.Concat(starts, addresses)
	return b
}

func (b *batch) has(part *Array) bool {
	return b != nil && part.dtype == b.dtype && part.Size() > 0 && part.layout.IsC()
}

// allocation returns the shape to allocate for a result. A batch needs a matrix, which may have a few more elements.
func (b *batch) allocation(shape []int) []int {
	if b == nil {
		return shape
	}
	return matrixFor(b.size)
}

// copyInto also sets the places of the other parts to zero.
func (b *batch) copyInto(memory *Array, ec *execContext) error {
	if b == nil {
		return nil
	}
	table, err := FromSlice(ec, b.table)
	if err != nil {
		return err
	}
	defer table.buffer.discard()
	high, low := flatIndices(memory)
	parts, out := int64(len(b.table)/2), memory.View(bitsOfSize[b.dtype.Size()])
	reads := alsoReads(append(b.parts, table))
	return batchKernel().Run(table.address(), parts, int64(b.size), high, low, out, reads, Generic(), ec)
}

// alsoReads is the option that names the arrays which a kernel reads by their addresses. Its caller keeps them open.
type alsoReads []*Array

func (arrays alsoReads) apply(o *options) { o.alsoReads = arrays }
