package order

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

//go:embed *.cu.tmpl
var files embed.FS

var skeletons = func() (all [search + 1]emit.Skeleton) {
	for k := range all {
		all[k] = emit.NewSkeleton(files, "rows.cu.tmpl", kernel(k).String()+".cu.tmpl")
	}
	return all
}()

// data is what the skeletons see.
type data struct {
	kind.Data
	variant
	Items, EmitUnroll, MinBlocks int

	Order                           string // its C type
	HasPositions, HasTags           bool
	IsQuantiles, PicksRank, IsRight bool

	Rows              []argRow
	Divisors          string
	KeyType, PickType string
	KeyIsLong         bool
	// What the three functions are called with.
	KeyArgs, PickArgs, EmitArgs string

	ClassBits, SelectionBytes, TotalsBytes int
}

// argRow is an argument's part of the skeleton's ArgRow.
type argRow struct {
	Fields, Values string
	Move, Prefetch string // its statements in those methods, if the keys come from it
	element        string // the i-th along the row
}

func (p *program) Source(of kind.Variant) (string, error) {
	v, planner := of.(variant), p.newPlanner()
	items, minBlocks := p.occupancy(v)
	d := &data{
		Data:    p.NewData(planner.params(functionKey{v, kind.ScratchMemory}), p.threads(v), nil),
		variant: v, Items: items, MinBlocks: minBlocks, EmitUnroll: 4,

		Order: emit.KeyOrder(p.KeyType), HasPositions: p.hasPositions, HasTags: p.hasTags(),
		IsQuantiles: p.Ordering == ir.Quantiles, PicksRank: p.picksRank(), IsRight: p.Ordering == ir.SearchRight,
		KeyIsLong: ir.WeightOf(p.Key.Body)*items > kind.MaxInlinedOps,

		ClassBits: classBits(v.Targets), SelectionBytes: selectionBytes, TotalsBytes: totalsBytes(v),
	}
	if ir.WeightOf(p.Emit.Body)*items > kind.MaxInlinedOps {
		d.EmitUnroll = 1
	}
	if v.Rank == 0 {
		d.Table = planner.table()
	} else {
		d.Divisors = kind.Divisors(0, int(v.Rank))
	}
	for _, arg := range d.Args {
		d.Rows = append(d.Rows, newArgRow(arg, &v.layout, arg.Array && slices.Contains(p.keyArgs, arg.Number)))
	}
	return p.NewSource().Assemble(skeletons[v.Kernel], p.writeFunctions(d), d)
}

func (p *program) threads(v variant) int {
	if v.Kernel == search {
		return searchThreads
	}
	return gpu.BlockSize
}

// occupancy returns how many keys a thread takes, and how many blocks their registers must leave room for.
func (p *program) occupancy(v variant) (items, blocks int) {
	switch v.Kernel {
	case network, transpose:
		return networkItems, 3
	case pass, partition:
		if p.itemBytes(&v.layout) <= 4 && !v.Wide {
			return p.sweepItems(&v.layout), 4
		}
		return p.sweepItems(&v.layout), 3
	case filter:
		return p.filterItems(), 4
	case search:
		if p.Checked.Body.Weight > maxLightSearch {
			return searchItems, 1
		}
		return searchItems, 2
	}
	return countItems, 4
}

// newArgRow keeps an array's address apart from the row's offset, so that offsets are added in their own width.
func newArgRow(arg kind.ArgData, l *layout, movesWithKeys bool) argRow {
	access, data, first, step := l.Access[arg.Number], "$_data", "$_first + ", "$_step"
	offset := fmt.Sprintf("offset_of<%d>(row, axes, {%s})", l.Rank, emit.Numbered("$_stride%d", 0, int(l.Rank)))
	if l.Rank == 0 {
		entry := fmt.Sprintf("table->args[%d]", arg.Number)
		data, first = "&"+entry+".operand.at<"+arg.CType+">(0)", "i64("+entry+".operand.address) + "
		access, offset, step = perRow, entry+".across.offset(axes, row)", entry+".step"
		if arg.Array {
			access = strided
		}
	}

	place := "$_first" + [...]string{forward: " + i", backward: " - i", strided: " + i * $_step"}[access]
	r := argRow{Fields: arg.CType + " $_value", Values: "$_value", element: "$_value"}
	switch {
	case access == scalar && arg.Size > 8:
		r.Values = "c128{$_real, $_imag}"
	case access == scalar:
	case arg.IsCoordinate:
		r = argRow{Fields: "offset_t $_first", Values: first + offset, element: place, Move: "rest.$_first = " + place}
	default:
		r = argRow{Fields: arg.Pointee() + "* $_data; offset_t $_first", Values: data + ", " + offset}
		r.element, r.Prefetch = "$_data["+place+"]", "prefetch_line($_data + ("+place+"))"
		r.Move = "rest.$_data = opaque_pointer($_data + (" + place + ")), rest.$_first = 0"
	}
	if access == strided {
		r.Fields, r.Values, r.Prefetch = r.Fields+"; offset_t $_step", r.Values+", "+step, ""
	}
	if !movesWithKeys {
		r.Move, r.Prefetch = "", ""
	}

	spell := strings.NewReplacer("$", arg.Stem).Replace
	return argRow{spell(r.Fields), spell(r.Values), spell(r.Move), spell(r.Prefetch), spell(r.element)}
}

// writeFunctions returns the three, each in a namespace, and gives d their calls.
func (p *program) writeFunctions(d *data) string {
	var text strings.Builder
	// write takes the parameters that follow the function's arguments, and what they are given.
	write := func(namespace string, f ir.Function, more []ir.Arg, given ...string) (call string) {
		function := &ir.Program{Body: f.Body}
		var args []string
		for _, i := range p.argsOf(f) {
			arg := p.Checked.Body.Args[i]
			arg.Array = false
			function.Args, args = append(function.Args, arg), append(args, d.Rows[i].element)
		}
		function.Args, args = append(function.Args, more...), append(args, given...)
		if d.Faults {
			args = append(args, "status")
		}
		fmt.Fprintf(&text, "namespace %s {\n%s}\n\n", namespace, emit.NewSource(function, d.Faults).ElementBody())
		return strings.Join(args, ", ")
	}

	d.KeyType = emit.StoredType(p.Key.Result.DType)
	d.KeyArgs = write("keys", p.Key, []ir.Arg{{Var: p.Key.Result, Out: true}}, "key")
	if p.Pick.Body != nil {
		d.PickType = emit.StoredType(p.Pick.Result.DType)
		d.PickArgs = write("picks", p.Pick, []ir.Arg{{Var: p.Pick.Result, Out: true}}, "pick")
	}

	var parts []ir.Arg
	var given []string
	for part, v := range p.Parts {
		if v != nil {
			parts, given = append(parts, ir.Arg{Var: v, In: true}), append(given, partValue(part, v))
		}
	}
	d.EmitArgs = write("results", p.Emit, parts, given...)
	return strings.TrimSuffix(text.String(), "\n")
}

// partValue spells one of the results that the skeleton's emit is given.
func partValue(part int, v *ir.Var) string {
	name := [ir.OrderParts]string{ir.Values: "value", ir.Indices: "index", ir.Next: "next", ir.Count: "count"}[part]
	if part == ir.Values || part == ir.Next {
		return "same_bits<" + emit.StoredType(v.DType) + ">(" + name + ")"
	}
	return name
}
