package plan

// ParamKind says what a launch parameter holds.
type ParamKind uint8

// The kinds of parameter. None is larger than 8 bytes, since a launch takes a list of words.
const (
	Count  ParamKind = iota // of elements
	Size                    // of an axis
	Magic                   // with Shift, divides by that size
	Shift                   // see Magic
	Data                    // an array's address, or a coordinate's first value
	Stride                  // an array's, along an axis
	Value                   // a scalar
	Real                    // of a complex128 scalar
	Imag                    // likewise
	Status                  // the address of the call's fault slot

	// With a core dimension, Count is of the cores, and the axes along one follow those over them.
	Scratch // see Launch
	Word    // see Stage
	Length  // of a core, or of one of a gufunc's dimensions
	Turns   // see cores
	Chunks  // likewise
	Groups  // blocks for each chunk
	Ahead   // how many elements on a split core is prefetched, or else how many cores
	First   // the first position, which is the argument after the last

	// For a tiled variant. See the device helpers Cut and Order.
	Runs       // of the outputs in a box
	RaggedRuns // see the device helper prefetch_ends
	Vectors    // in one of those
	Ends       // threads for the elements of one that fill no vector
	RunRank
	Turn
	Spacing
	Last
	Extent
	Lot
	ChunksInRun
	Swizzle
	Corner
	Lowest
	Range
	RunsAlong
	Pitch

	// For one with a core dimension, Count is of the cores in a box. See the device helper Sweep.
	Spans // boxes along a core
	SweepAxis
	Lines
	Pieces
	PieceLength
)

// EachParam visits a tuned variant's parameters in order. Both the source and
// the launch are made from it, so they cannot disagree.
func (v *Variant) EachParam(k *Kernel, visit func(kind ParamKind, arg, axis int)) {
	visit(Count, -1, 0)
	for axis := range int(v.Rank) - 1 {
		visit(Size, -1, axis)
		visit(Magic, -1, axis)
		visit(Shift, -1, axis)
	}
	for arg := range k.Args {
		strides := 0
		if v.Access[arg].IsView() || k.Args[arg].Coordinate {
			strides = int(v.Rank)
		}
		v.visitArg(k, arg, strides, visit)
	}
	if k.Faults {
		visit(Status, -1, 0)
	}
}

func (v *Variant) visitArg(k *Kernel, arg, strides int, visit func(kind ParamKind, arg, axis int)) {
	switch {
	case v.Access[arg] != Scalar || k.Args[arg].Coordinate:
		visit(Data, arg, 0)
		for axis := range strides {
			visit(Stride, arg, axis)
		}
	case k.Args[arg].Size > 8:
		visit(Real, arg, 0)
		visit(Imag, arg, 0)
	default:
		visit(Value, arg, 0)
	}
}

// EachTileParam is EachParam for a tiled variant.
func (v *Variant) EachTileParam(k *Kernel, visit func(kind ParamKind, arg, axis int)) {
	each := func(arg, axis int, kinds ...ParamKind) {
		for _, kind := range kinds {
			visit(kind, arg, axis)
		}
	}
	hasCore, rank := k.Passes != nil, int(v.Rank)
	if hasCore {
		each(-1, 0, Count, Scratch, Word, Length, Turns, Chunks, Groups, Ahead, Spans)
		each(-2, 0, SweepAxis, Lines, Pieces, PieceLength, RunRank)
	} else {
		visit(RaggedRuns, -2, 0)
	}
	visit(Runs, -2, 0)
	for axis := range rank {
		each(-3-axis, axis, Turn, Spacing, Last, Extent)
	}
	for i, arg := range k.Args {
		if v.visitArg(k, i, rank, visit); arg.Out && arg.Array || i == k.Lead && !hasCore {
			each(i, 0, Vectors, Ends)
		}
		if v.Copies(k, i) {
			each(i, 0, Lot, ChunksInRun, Swizzle, Corner, Lowest, Range)
			for axis := range rank {
				each(i, axis, RunsAlong, Pitch)
			}
		}
	}
	if hasCore && k.Passes.Position {
		visit(First, len(k.Args), 0)
		for axis := range rank {
			visit(Stride, len(k.Args), axis)
		}
	}
	if k.Faults {
		visit(Status, -1, 0)
	}
}

// EachCoreParam is EachParam for a kernel with a core dimension.
func (v *Variant) EachCoreParam(k *Kernel, visit func(kind ParamKind, arg, axis int)) {
	for _, kind := range [...]ParamKind{Count, Scratch, Word, Length, Turns, Chunks, Groups, Ahead} {
		visit(kind, -1, 0)
	}
	rank := int(v.Rank + v.CoreRank)
	for axis := range rank - 1 {
		if axis != int(v.Rank)-1 {
			visit(Size, -2, axis)
			visit(Magic, -2, axis)
			visit(Shift, -2, axis)
		}
	}
	for i, arg := range k.Args {
		strides := int(v.Rank)
		if arg.Array {
			strides = rank
		}
		v.visitArg(k, i, strides, visit)
	}
	if k.Passes.Position {
		visit(First, len(k.Args), 0)
		for axis := int(v.Rank); axis < rank; axis++ {
			visit(Stride, len(k.Args), axis)
		}
	}
	if k.Faults {
		visit(Status, -1, 0)
	}
}

// EachGufuncParam is EachParam for a gufunc.
func (v *Variant) EachGufuncParam(k *Kernel, visit func(kind ParamKind, arg, axis int)) {
	for _, kind := range [...]ParamKind{Count, Scratch, Word, Chunks} {
		visit(kind, -1, 0)
	}
	for dim := range k.Loops.Dims {
		if v.Sizes[dim] == 0 {
			visit(Length, -1, dim)
		}
	}
	for axis := range int(v.Rank) - 1 {
		visit(Size, -2, axis)
		visit(Magic, -2, axis)
		visit(Shift, -2, axis)
	}
	for i, array := range k.Loops.Arrays {
		strides := int(v.Rank)
		if array != nil {
			strides += len(array.Shape)
		}
		if v.Access[i] == Staged {
			strides = 0
		}
		v.visitArg(k, i, strides, visit)
	}
	if k.Faults {
		visit(Status, -1, 0)
	}
}
