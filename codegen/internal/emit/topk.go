package emit

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/dtype"
)

// topKData is what topk.cu.tmpl sees.
type topKData struct {
	Entry                    string
	Threads, Slots, Lanes    int
	MostWinners              int
	Bits, Merit              string // unsigned C types
	Infinity                 string // its bits, for a float type
	Signed, IsBool, Smallest bool
}

var topKSkeleton = skeleton("topk.cu.tmpl")

var infinities = map[dtype.Type]string{dtype.Float16: "0x7c00", dtype.BFloat16: "0x7f80", dtype.Float32: "0x7f800000", dtype.Float64: "0x7ff0000000000000"}

// TopKSource returns the source of a kernel that ranks. It has just one variant.
func TopKSource(program *ir.Program, smallest bool) (string, error) {
	t := program.Args[0].Var.DType
	return assemble(program, topKSkeleton(), "", topKData{
		Entry: Entry, Threads: plan.Threads, Slots: plan.KeySlots(t.Size()), Lanes: plan.VectorLanes(t.Size()), MostWinners: plan.MostSifted(t.Size()),
		Bits: fmt.Sprint("u", 8*t.Size()), Merit: fmt.Sprint("u", 8*max(t.Size(), 4)), Infinity: infinities[t],
		Signed: t.Kind() == dtype.Signed, IsBool: t == dtype.Bool, Smallest: smallest,
	})
}
