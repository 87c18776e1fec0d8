package reduce

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

var (
	//go:embed core.cu.tmpl
	coreTemplate string
	//go:embed held.cu.tmpl
	heldTemplate string

	directSkeleton = emit.NewSkeleton(coreTemplate, heldTemplate)
)

// directData is what the skeleton of a direct variant sees.
type directData struct {
	kind.Data
	bodyData
	directVariant
	Args   []directArg
	Passes []directPass

	IsGeneric                 bool
	Indices, FirstIndexFault  int
	Shares                    int
	MaxSmemIters, BlocksPerSM int
	WaitsToFinish             bool
}

type directArg struct {
	kind.ArgData
	Next   string // the stride from one of a thread's cores to the next
	InSmem bool
}

type directPass struct {
	*directData
	passData
	Loads []directArg
}

func (p *program) newDirectData(v directVariant, body emit.RowBody, params *kind.Params) *directData {
	d := &directData{
		Data:     p.NewData(params, v.blockSize(), func(arg int) string { return v.Access[arg].String() }),
		bodyData: p.bodyData(), directVariant: v,
		Indices: p.indices, FirstIndexFault: p.indexFault, Shares: v.sharedBy(v.blockSize()),
	}
	if v.isSmemResident() {
		d.MaxSmemIters, d.BlocksPerSM = v.maxSmemIters(), p.smemBlocksPerSM(&v)
	}
	d.WaitsToFinish = d.Shares > 0 && d.UpdatesNumbers()
	for i, arg := range d.Data.Args {
		a := directArg{ArgData: arg, Next: "0", InSmem: v.keepsInSmem(i)}
		if v.Cores > 1 && !a.Is("Repeat") {
			a.Next = a.Stem + "_stride0"
		}
		d.Args = append(d.Args, a)
	}
	for _, pass := range p.describePasses(body, v.RegResident) {
		d.Passes = append(d.Passes, directPass{d, pass, pick(d.Args, pass.loads)})
	}
	return d
}

// TakesVectors reports whether the pass takes a vector at a time. Only a last one that just stores can.
func (p directPass) TakesVectors() bool {
	return p.ByVectors && p.Loads != nil && p.Reduce == nil && p.Scans == nil && !p.Numbers
}

// Begin spells where a core's first vector starts, which is before the core if that is misaligned.
func (d *directData) Begin() string {
	if !d.Tail {
		return "0"
	}
	aligned := d.Args[slices.IndexFunc(d.Args, func(a directArg) bool { return a.Array && a.Is("Flat") })]
	return fmt.Sprintf("-index_t(u64(%s_data) / sizeof(%s) %% VEC)", aligned.Stem, aligned.CType)
}

// AxesAcross lists the divisors of the loop across the cores, and AxesAlong those of the loop along one.
func (d *directData) AxesAcross() string { return kind.Divisors(0, int(d.Rank)) }
func (d *directData) AxesAlong() string  { return kind.Divisors(int(d.Rank), int(d.CoreRank)) }

// Across spells an operand's Strides across the cores.
func (d *directData) Across(stem string) string { return strides(stem, "across", 0, int(d.Rank)) }

// Along spells its Strides along one, the first of which is 1 if it is loaded in vectors that way.
func (d *directData) Along(stem string, inVectors bool) string {
	text := strides(stem, "along", int(d.Rank), int(d.CoreRank))
	if inVectors && d.Vec > 1 {
		return strings.Replace(text, fmt.Sprint("{", stem, "_stride", d.Rank), "{1", 1)
	}
	return text
}

func strides(stem, axes string, first, rank int) string {
	if rank == 1 {
		axes = "nullptr"
	}
	return fmt.Sprintf("Strides<%d>{%s, {%s}}", rank, axes, emit.Numbered(stem+"_stride%d", first, rank))
}
