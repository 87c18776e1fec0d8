package order

import (
	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
)

const (
	// Large blocks have fewer trees between them, which leaves more of the L1 cache for the rest of the row.
	searchThreads = 1024
	searchBlocks  = 264
	searchItems   = 2
	treeBytes     = 32 << 10

	maxLightSearch = 8 // the weight of a body for which two such blocks have registers enough

	// minRun is how many searches of one row make a tree worth building.
	minRun = searchThreads
)

func (p *planner) planSearch(j job) {
	run := p.rowsSharing(p.program.keyArgs)
	hasTree := run >= minRun
	if !hasTree {
		run = p.Count
	}
	runs := p.Count / run

	p.now = values{job: j, run: run, chunk: chunkLength(run, runs, searchBlocks, searchThreads)}
	if hasTree {
		nodes := min(treeBytes/max(p.program.keySize, 4), min(p.now.chunk, run)/2, intmath.CeilPow2(j.n+1))
		p.now.levels = log2(intmath.FloorPow2(nodes))
	}
	p.launch(variant{Kernel: search}, runs*intmath.CeilDiv(run, p.now.chunk))
}
