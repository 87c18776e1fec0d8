package kind

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Past these a variant costs more to compile than it saves: the body is copied
// for each element that a thread handles, and the indexing for each view.
const (
	MaxInlinedOps = 512
	MaxRank       = 6
	MaxStrides    = 128
)

// Variant is all that one source depends on besides its program. It stands for a class of layouts,
// since sizes and strides are launch parameters. Each kind has its own types of Variant, which
// must be comparable. String names it for logs, as in "flat,rows,flat".
type Variant interface{ fmt.Stringer }

// Generic is the variant that is right for any layout, in a kind that needs just one.
type Generic struct{}

func (Generic) String() string { return "generic" }

// Function is a variant's __global__ function, as a planner launches it.
type Function struct {
	Variant Variant
	Params  *Params
}

// Functions keeps those that a planner has met, so that it lists their parameters only once.
type Functions[V interface {
	comparable
	Variant
}] struct {
	all map[V]*Function

	lastVariant V
	last        *Function
}

// Of returns a variant's function. The first time, it calls params.
func (fs *Functions[V]) Of(v V, params func(V) *Params) *Function {
	if fs.last != nil && fs.lastVariant == v {
		return fs.last
	}
	if fs.all == nil {
		fs.all = map[V]*Function{}
	}
	f := fs.all[v]
	if f == nil {
		f = &Function{v, params(v)}
		fs.all[v] = f
	}
	fs.lastVariant, fs.last = v, f
	return f
}

// Accesses says how a variant reaches each argument. Each kind has its own type A, whose zero is for a scalar.
type Accesses[A interface {
	~uint8
	fmt.Stringer
}] [syntax.MaxArgs]A

// String lists them in lower case. Unused places read as scalars, so any scalars after the last array go unsaid.
func (list Accesses[A]) String() string {
	used := list[:]
	for len(used) > 0 && used[len(used)-1] == 0 {
		used = used[:len(used)-1]
	}
	names := make([]string, len(used))
	for i, access := range used {
		names[i] = strings.ToLower(access.String())
	}
	return strings.Join(names, ",")
}
