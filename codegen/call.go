package codegen

import (
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// What a call is made of. Package kind, which the planners share, describes the fields.
type (
	// Call is one use of a [Program]: its [Options], and an [Arg] and an [Operand] for each of
	// the kernel's arguments, then for any mask, and then for any indices.
	Call = kind.Call
	// Arg is an argument of a kernel. One that is both In and Out is updated in place.
	Arg = kind.Arg
	// Operand is what a call gives an argument: an array in device memory, or a scalar.
	Operand = kind.Operand
	// Layout places an array's elements in memory. It counts in elements, not bytes.
	Layout = layout.Layout

	// Options are all that a call says besides its operands. They can be compared with ==.
	Options = kind.Options
	// CheckOptions are those that a [Program] depends on.
	CheckOptions = kind.CheckOptions
	// Axes are those that a call names for its core dimensions.
	Axes = kind.Axes
	// Ints is an immutable list that == can compare.
	Ints = kind.Ints
	// Sizes is such a list of named sizes.
	Sizes = kind.Sizes
)

// What a call is planned as.
type (
	// Planner finds a call's shapes with Resolve, lays out the outputs that it lacks
	// with OutputLayout, and fills in a [Plan]. It is for one goroutine at a time.
	Planner = kind.Planner
	// Plan is a call's work: its Steps, and the Table and Scratch memory that they share.
	// The caller finds that memory, and tells Relocate where it is.
	Plan = kind.Plan
	// Step is one launch: a [Variant], a grid and the parameters.
	Step = kind.Step
	// Rest is what remains of a call after a plan's steps, and plans the next part of it.
	Rest = kind.Rest
	// StageSummary describes one stage of a plan, for people.
	StageSummary = kind.StageSummary
	// Span is a place in a kernel's text, for [Program.ErrorAt].
	Span = syntax.Span
	// Variant names one source of a [Program]. It stands for a class of layouts, since
	// sizes and strides are launch parameters. Variants can be compared, and be map keys.
	Variant = kind.Variant
	// Generic is the [Variant] that is right for any layout.
	Generic = kind.Generic
)

// Copier is a [Planner] that cannot take every layout. Before Plan, the caller asks it for an input
// to swap for a copy, and for the layout of that.
type Copier interface {
	CopyFirst() (arg int, to Layout, isNeeded bool)
}

// The memory that a plan's steps point into, besides the operands'.
const (
	TableMemory   = kind.TableMemory
	ScratchMemory = kind.ScratchMemory
	StatusMemory  = kind.StatusMemory
)

// MaxTemporaryBytes is more than any device has. A call refuses a plan that has a larger temporary.
const MaxTemporaryBytes = kind.MaxTemporaryBytes

// MaskName is the name of a call's mask. No argument of a kernel can have it.
const MaskName = kind.MaskName

// IndexName is likewise for a call's indices along an axis.
func IndexName(axis int) string { return kind.IndexName(axis) }

// IntsOf returns a list of the given values.
func IntsOf(values ...int) Ints { return kind.IntsOf(values...) }

// SizeOf returns a list of one size.
func SizeOf(name string, size int) Sizes { return kind.SizeOf(name, size) }
