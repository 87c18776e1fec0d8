package topk

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// newTable declares a Round for each round.
func (p *planner) newTable() *kind.Table {
	t := kind.NewTable("")
	t.Follow("Round", func() int { return len(p.rounds) }, p.declareRound)
	return t
}

func (p *planner) declareRound(r *kind.Record, index func() int) {
	this := func() *round { return &p.rounds[index()] }
	r.FastDivmod("rows", func() int { return p.rows })
	r.FastDivmod("n", func() int { return this().n })
	r.Int("u64 k", func() int { return p.k })
	r.Int("u64 chunk", func() int { return this().chunk })
	r.Bool("merges", func() bool { return this().merges })
	r.Comment("each half of a chunk is in order already")
	r.Int("u64 log2_group", func() int { return bits.TrailingZeros(uint(max(this().group, 1))) })
	r.Bool("is_columns", func() bool { return this().isColumns })
	r.Int("u64 buckets", func() int { return this().buckets })
	r.Int("u64 vec", func() int { return this().vec })
	r.Comment("a chunk's elements are dealt out to the buckets, so many neighbours at a time")
	r.Int("u64 bucket_size", func() int { return this().bucketSize })
	r.Comment("or 0 if the group sorts the whole chunk")
	r.Int("u64 rounds_left", func() int { return len(p.rounds) - index() })
	r.Comment("with this one; the OffsetCalcAxis records follow the last")
	p.declareBuffer(r, "from", func() *buffer { return &this().from.values })
	p.declareBuffer(r, "from_indices", func() *buffer { return &this().from.indices })
	r.Comment("none in the first round")
	p.declareBuffer(r, "to", func() *buffer { return &this().to.values })
	p.declareBuffer(r, "to_indices", func() *buffer { return &this().to.indices })
}

func (p *planner) declareBuffer(parent *kind.Record, name string, this func() *buffer) {
	parent.Nested("Buffer", name, func(r *kind.Record) {
		r.Int("u64 address", func() int { return int(this().address) })
		r.Bool("in_scratch", func() bool { return this().inScratch })
		r.Comment("so the address counts from the start of that")
		r.OffsetCalc("rows", func(o *kind.OffsetCalc) {
			if b := this(); b.isOperand {
				o.AddLoop(&p.Loop, b.arg)
			} else if b.inScratch {
				o.AddAxis(p.rows, b.rowLength)
			}
		})
		r.Int("i64 stride", func() int { return this().stride })
		r.Comment("along a row")
	})
}
