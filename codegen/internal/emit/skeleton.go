package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/dtype"
)

// skeletonData is what the skeletons in package templates see.
type skeletonData struct {
	plan.Variant
	Entry    string
	Threads  int
	Faults   bool
	IsGufunc bool
	Args     []argData
	Params   []string // a line for the loop's, and one for each argument's

	// For At.
	Lead, DigitBits, Batch, FirstIndexFault int
	Masked                                  bool
}

type argData struct {
	Stem     string // the skeleton's names for the argument start with this
	CType    string // in memory
	Index    string // picks the current one of a thread's vectors
	In, Out  bool
	Array    bool   // it has the core dimension
	Field    string // its name in a Core or an Item
	Next     string // the stride from one of a thread's cores to the next
	IsPair   bool   // a scalar that comes as two parameters
	IsTarget bool   // of At, as an input or an output

	IsCopied, IsSwizzled bool // in a tiled variant
	IsStashed            bool
	IsCoordinate         bool // see plan.CoordinateArg
	plan.Access
}

// Is reports whether the argument's access has the given name.
func (a argData) Is(access string) bool { return a.String() == access }

// Pointee returns the C type that the argument's pointer is to.
func (a argData) Pointee() string {
	if a.Out {
		return a.CType
	}
	return "const " + a.CType
}

// HasViews reports whether any argument needs the loop's axes.
func (d skeletonData) HasViews() bool {
	return slices.ContainsFunc(d.Args, func(a argData) bool { return a.IsView() || a.IsCoordinate })
}

func (d skeletonData) InnerAxes() int { return int(d.Rank) - 1 }

// EachAxis lists some text for each of the loop's axes, with its number in the place of #.
func (d skeletonData) EachAxis(text string) string {
	return numbered(strings.ReplaceAll(text, "#", "%[1]d"), 0, int(d.Rank))
}

// UpdatesNumbers reports whether an argument with no core dimension is updated in place.
func (d skeletonData) UpdatesNumbers() bool {
	return slices.ContainsFunc(d.Args, func(a argData) bool { return a.In && a.Out && !a.Array })
}

// AxesAcross lists the divisors of the loop over the cores.
func (d skeletonData) AxesAcross() string { return axes(0, int(d.Rank)) }

func newSkeletonData(program *ir.Program, kernel *plan.Kernel, variant plan.Variant, names *names) skeletonData {
	d := skeletonData{Variant: variant, Entry: Entry, Threads: variant.Threads(), Faults: kernel.Faults}
	d.Lead, d.DigitBits, d.Batch, d.FirstIndexFault = kernel.Lead, plan.DigitBits, kernel.Batch(), kernel.IndexFault
	d.Masked, d.IsGufunc = program.Masked, kernel.Loops != nil
	for i, arg := range program.Args {
		a := argData{Stem: names.stem(arg.Var), CType: storedType(arg.Var.DType), In: kernel.Args[i].In, Out: arg.Out, Access: variant.Access[i]}
		a.IsPair = a.Access == plan.Scalar && arg.Var.DType == dtype.Complex128
		a.IsTarget, a.Array, a.Field, a.Next = kernel.IsTarget(i), arg.Array, names.local(arg.Var), "0"
		a.IsCopied, a.IsSwizzled = variant.Copies(kernel, i), variant.Swizzles(i)
		if a.IsStashed, a.IsCoordinate = variant.Stashed>>i&1 != 0, arg.Coordinate; arg.Coordinate {
			a.Access = plan.Scalar // in a generic variant too
		}
		if variant.Cores > 1 && a.Access != plan.Repeat {
			a.Next = a.Stem + "_stride0"
		}
		if variant.Unroll > 1 {
			a.Index = "[u]"
		}
		d.Args = append(d.Args, a)
	}

	lineOf, eachParam := 0, variant.EachParam
	switch {
	case variant.Tiled():
		eachParam = variant.EachTileParam
	case kernel.Passes != nil:
		eachParam = variant.EachCoreParam
	case kernel.Loops != nil:
		eachParam = variant.EachGufuncParam
	}
	eachParam(kernel, func(kind plan.ParamKind, arg, axis int) {
		if d.Params == nil || arg != lineOf {
			d.Params, lineOf = append(d.Params, d.param(kind, arg, axis)), arg
		} else {
			d.Params[len(d.Params)-1] += ", " + d.param(kind, arg, axis)
		}
	})
	return d
}

// No argument's stem ends in an underscore, so none can clash with the position's.
var coreParams = map[plan.ParamKind]string{
	plan.Count: "index_t count", plan.Scratch: "char* memory", plan.Word: "u32 word", plan.Length: "index_t n",
	plan.Turns: "index_t turns", plan.Chunks: "index_t chunks", plan.Groups: "index_t groups", plan.Ahead: "index_t ahead", plan.First: "offset_t position__first",
}

// In these, @ stands for the argument's stem and # for the axis.
var tileParams = map[plan.ParamKind]string{
	plan.Runs: "u32 runs", plan.RaggedRuns: "u32 ragged_runs", plan.RunRank: "u32 run_rank", plan.Vectors: "Divisor @_vectors", plan.Ends: "Divisor @_ends",
	plan.Spans: "u32 spans", plan.SweepAxis: "u32 axis", plan.Lines: "u32 lines", plan.Pieces: "Divisor pieces", plan.PieceLength: "u32 length",
	plan.Turn: "u64 turn#", plan.Spacing: "Spacing spacing#", plan.Last: "index_t last#", plan.Extent: "Divisor extent#",
	plan.Lot: "Lot @_lot", plan.ChunksInRun: "Divisor @_chunks", plan.Swizzle: "u32 @_swizzle", plan.Corner: "offset_t @_corner",
	plan.Lowest: "offset_t @_lowest", plan.Range: "index_t @_range", plan.RunsAlong: "Divisor @_runs#", plan.Pitch: "i32 @_pitch#",
}

// param declares one launch parameter.
func (d skeletonData) param(kind plan.ParamKind, arg, axis int) string {
	if text, ok := tileParams[kind]; ok {
		return strings.NewReplacer("@", d.Args[max(arg, 0)].Stem, "#", strconv.Itoa(axis)).Replace(text)
	}
	if kind == plan.Length && d.IsGufunc {
		return fmt.Sprint("i64 dim", axis)
	}
	if text, ok := coreParams[kind]; ok && (d.Cores > 0 || d.IsGufunc) {
		return text
	}
	if arg == len(d.Args) {
		return fmt.Sprint("offset_t position__stride", axis)
	}
	switch kind {
	case plan.Count:
		return "index_t n"
	case plan.Size:
		return fmt.Sprint("index_t size", axis)
	case plan.Magic:
		return fmt.Sprint("index_t magic", axis)
	case plan.Shift:
		return fmt.Sprint("u32 shift", axis)
	case plan.Status:
		return "u32* status"
	}
	switch a := d.Args[arg]; kind {
	case plan.Stride:
		return fmt.Sprint("offset_t ", a.Stem, "_stride", axis)
	case plan.Value:
		return a.CType + " " + a.Stem + "_value"
	case plan.Real:
		return "double " + a.Stem + "_real"
	case plan.Imag:
		return "double " + a.Stem + "_imag"
	default:
		if a.IsCoordinate {
			return "offset_t " + a.Stem + "_first"
		}
		if d.IsGufunc && !a.Out { // since no output overlaps it
			return a.Pointee() + "* __restrict__ " + a.Stem + "_data"
		}
		return a.Pointee() + "* " + a.Stem + "_data"
	}
}
