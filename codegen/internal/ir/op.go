package ir

import (
	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
	"github.com/gpuelem/gpuelem/dtype"
)

// Op is what an [Apply] does: a [Builtin] or an [Intrinsic]. Ops can be compared with ==.
type Op interface {
	// Name returns NumPy's name for a builtin, and a like one for an intrinsic.
	Name() string
	// isCheap reports whether it takes only a few instructions even when it gives a float.
	isCheap() bool
}

// Builtin is one loop of a row of the function table.
type Builtin struct {
	Function *builtin.Function
	LoopType dtype.Type // of the operands that choose the loop
	Fast     bool       // it is the loop's form for fast math
}

// Loop returns the loop's entry in the table.
func (b Builtin) Loop() *builtin.Loop { return b.Function.Loop(b.LoopType) }

// Name implements [Op].
func (b Builtin) Name() string { return b.Function.Name }

func (b Builtin) isCheap() bool { return b.Loop().Cheap }

// Intrinsic is an operation that the checker needs, and that a body cannot name.
type Intrinsic uint8

// The intrinsics.
const (
	// Clamp(x, high, low) brings an integer into a range.
	Clamp Intrinsic = iota
	// MixedOrder(a, b) is the sign of a - b as an int32, for an int64 and a uint64 in either order.
	// No one type holds both, so comparisons go through this.
	MixedOrder
	// ScalarPower(a, b, general) takes the short cuts for the exponents 2, 0.5 and -1, or else evaluates general.
	ScalarPower
	// ComplexScalarPower is ScalarPower for complex numbers.
	ComplexScalarPower
	// BelowOne(x, largest) is largest where x is between that and 1, and otherwise x.
	BelowOne
	// BinadeOf(x) is the int32 power of 2 that WithoutBinade takes out of x.
	BinadeOf
	// WithoutBinade(x) is x over 2 to the power of its binade.
	WithoutBinade
	// WithBinade(x, n) is x times 2 to the power n.
	WithBinade
	// AddBinades(a, b, c) is the sum of three binades, which saturates.
	AddBinades
	// BitCast(x) has the bits that x has in memory, as another type of that size.
	BitCast
	// OrderKey(x) is a uint32, or a uint64 for an x of 8 bytes, that compares as x does in an [Ordering].
	// It has no more bits than x.
	OrderKey

	// IntrinsicCount is how many there are.
	IntrinsicCount
)

var intrinsics = [IntrinsicCount]struct {
	name  string
	cheap bool
}{
	Clamp:              {name: "clamp", cheap: true},
	MixedOrder:         {name: "mixed_order", cheap: true},
	ScalarPower:        {name: "scalar_power"},
	ComplexScalarPower: {name: "complex_scalar_power"},
	BelowOne:           {name: "below_one", cheap: true},
	BinadeOf:           {name: "binade_of", cheap: true},
	WithoutBinade:      {name: "without_binade"},
	WithBinade:         {name: "with_binade"},
	AddBinades:         {name: "add_binades", cheap: true},
	BitCast:            {name: "bit_cast", cheap: true},
	OrderKey:           {name: "order_key", cheap: true},
}

// Name implements [Op].
func (i Intrinsic) Name() string { return intrinsics[i].name }

func (i Intrinsic) isCheap() bool { return intrinsics[i].cheap }

// Apply returns the intrinsic's use on some operands, which gives the type t.
func (i Intrinsic) Apply(t dtype.Type, args ...Expr) *Apply {
	return &Apply{Typed: Typed{t}, Op: i, Args: args}
}

// Call applies the named builtin to operands of one type, which it has a loop for.
func Call(name string, args ...Expr) *Apply {
	op := Builtin{Function: builtin.Named(name), LoopType: args[0].Type()}
	return &Apply{Typed: Typed{op.Loop().Result(op.LoopType)}, Op: op, Args: args}
}

// Not returns the negation of a bool.
func Not(cond Expr) *Apply {
	op := Builtin{Function: builtin.Named("logical_not"), LoopType: dtype.Bool}
	return &Apply{Typed: Typed{dtype.Bool}, Op: op, Args: []Expr{cond}}
}

// IsCostly reports whether an operation is likely to take many instructions, as exp does.
func (a *Apply) IsCostly() bool { return a.DType.Kind() >= dtype.Float && !a.Op.isCheap() }
