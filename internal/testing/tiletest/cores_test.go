package tiletest_test

import (
	"testing"
)

// geometry draws the shape of a call, and the axes along its cores.
type geometry func(dice) (shape, axes []int)

func shortRows(d dice) (shape, axes []int)    { return d.large(0, d.length(5, 120)), []int{1} }
func shortColumns(d dice) (shape, axes []int) { return d.large(d.length(3, 60), 0), []int{0} }
func longColumns(d dice) (shape, axes []int)  { return d.large(0, d.length(2, 400)), []int{0} }
func middleAxis(d dice) (shape, axes []int) {
	return d.large(0, d.length(5, 90), d.length(2, 30)), []int{1}
}

func longMiddleAxis(d dice) (shape, axes []int) {
	return d.large(d.between(2, 5), 0, d.length(2, 70)), []int{1}
}

func axesApart(d dice) (shape, axes []int) {
	return d.large(0, d.length(2, 50), d.length(3, 30)), []int{0, 2}
}

func shortAxesApart(d dice) (shape, axes []int) {
	return d.large(d.between(2, 9), 0, d.between(3, 15)), []int{0, 2}
}

// paddedAxesApart have rows whose copies would start in the same banks.
func paddedAxesApart(d dice) (shape, axes []int) {
	return d.large(d.between(2, 5), 0, d.between(3, 23), 4*d.between(1, 4), 16*d.between(1, 3)), []int{0, 2, 4}
}

// wideColumns have rows that end within sectors, and are too long for one tile.
func wideColumns(d dice) (shape, axes []int) { return d.large(0, d.between(150, 700)|1), []int{0} }

func rowsBetween(low, high int) geometry {
	return func(d dice) (shape, axes []int) { return []int{d.between(2, 5), d.length(low, high)}, []int{1} }
}

// cores draws an operand for each letter:
//
//	x  an array, which may be misaligned and have gaps
//	r  likewise, and may have reversed axes
//	t  likewise, with its axes in any order
//	w  an array that all cores share, which may be misaligned
//	=  an array that is laid out like the first
//	@  the first array itself
//	1  a number for each core
func cores(g geometry, operands string) func(dice) trial {
	return func(d dice) trial {
		shape, axes := g(d)
		tr := trial{axes: axes}
		for _, letter := range operands {
			var v view
			switch letter {
			case 'x':
				v = d.ragged(shape)
			case 'r':
				v = d.flipped(d.ragged(shape))
			case 't':
				v = d.flipped(d.ragged(shape, d.Perm(len(shape))...))
			case 'w':
				v = d.ragged(shape, axes...)
			case '=':
				v = tr.views[0]
			case '@':
				v = tr.views[0].shared()
			case '1':
				v = d.flipped(d.ragged(without(shape, axes)))
			}
			tr.views = append(tr.views, v)
		}
		return tr
	}
}

func TestWholeCoresInTilesAgreeWithGo(t *testing.T) {
	t.Parallel()
	checkClasses(t, map[string]class{
		"weighted rows": {formula: weighted, draw: cores(shortRows, "rt11"), variant: wholeCores, types: []string{"float32", "int8 int16 int64", "float64"}},
		"axes apart":    {formula: sumFrom, draw: cores(shortAxesApart, "r1"), variant: wholeCores, types: []string{"uint8 uint64", "float32"}},
		"padded":        {formula: sumFrom, draw: cores(paddedAxesApart, "x1"), variant: wholeCores, types: []string{"uint8 uint64", "int16 int64"}},
		"extremes":      {formula: extremes, draw: cores(shortRows, "r1111"), variant: wholeCores, values: extreme, types: extremeTypes("int8", "uint8", "bool", "int16", "uint16", "float16", "float32", "float64")},
		"scan":          {formula: cumsum, draw: cores(middleAxis, "rx"), variant: wholeCores, types: []string{"float16", "int16 int64", "complex64", "uint8 uint64"}},
		"scan in place": {formula: checkedCumsum, draw: cores(shortRows, "x@1"), variant: wholeCores, types: []string{"float32", "float64"}},
		"passes":        {formula: threePasses, draw: cores(shortColumns, "x@1"), variant: wholeCores, types: []string{"float32", "float64", "int16 int16 int64"}},
		"gained":        {formula: gained, draw: cores(shortRows, "xr1x1"), variant: wholeCores, types: []string{"float32 float32 float32 float32 int64", "int16 int16 int16 int64"}},
		"fold in order": {formula: affineReduce, draw: cores(shortRows, "rx11"), variant: wholeCores, values: odd, types: []string{"uint32"}},
		"two scans":     {formula: twoScans, draw: cores(shortColumns, "x="), variant: wholeCores, types: []string{"float32", "int8 int64"}},
		"scan in order": {formula: affineAccumulate, draw: cores(middleAxis, "x==="), variant: wholeCores, values: odd, types: []string{"uint32"}},
	})
}

// extremeTypes returns the operands' types for the kernel extremes, for each type of input.
func extremeTypes(inputs ...string) (lists []string) {
	for _, t := range inputs {
		lists = append(lists, t+" int64 int64 "+t)
	}
	return lists
}

func TestChunkedReductionsAgreeWithGo(t *testing.T) {
	t.Parallel()
	checkClasses(t, map[string]class{
		"initial":     {formula: sumFrom, draw: cores(longColumns, "r1"), variant: chunked, types: []string{"float32", "int16 int64", "float64"}},
		"masked":      {formula: maskedSum, draw: cores(axesApart, "rt1"), variant: chunked, types: []string{"int16 bool int64", "float32 bool float32"}},
		"weighted":    {formula: weighted, draw: cores(longMiddleAxis, "rx11"), variant: chunked, types: []string{"int8 int8 int64", "float32"}},
		"narrow sums": {formula: sumAndMean, draw: cores(longColumns, "x11"), variant: chunked, values: extreme, types: []string{"uint16 uint64 float64", "int16 int64 float64", "int8 int64 float64", "uint8 uint64 float64"}},
		"extremes":    {formula: extremes, draw: cores(longColumns, "r1111"), variant: chunked, values: extreme, types: extremeTypes("uint16", "int8", "bool", "int16", "bfloat16", "float32", "float64")},
		"argmax":      {formula: argmax, draw: cores(axesApart, "t1"), variant: chunked, values: extreme, types: []string{"float32 int64", "uint8 int64", "int16 int64"}},
	})
}

func TestLookBackScansAgreeWithGo(t *testing.T) {
	t.Parallel()
	checkClasses(t, map[string]class{
		"columns":          {formula: cumsum, draw: cores(longColumns, "rr"), variant: lookBack, types: []string{"uint8 uint64", "float32", "float16", "int32 int64"}},
		"in place":         {formula: checkedCumsum, draw: cores(longColumns, "x@1"), variant: lookBack, types: []string{"float32", "float64"}},
		"halo in place":    {formula: cumsum, draw: cores(wideColumns, "x@"), variant: lookBack, types: []string{"float32", "int64"}},
		"scan then reduce": {formula: scanThenReduce, draw: cores(longMiddleAxis, "r1"), variant: lookBack, types: []string{"float32", "int8 int64"}},
		"two scans":        {formula: twoScans, draw: cores(longColumns, "x="), variant: lookBack, types: []string{"float32", "int16 int64"}},
		"fold in order":    {formula: affineReduce, draw: cores(longColumns, "rx11"), variant: lookBack, values: odd, types: []string{"uint32"}},
		"scan in order":    {formula: affineAccumulate, draw: cores(longMiddleAxis, "x==="), variant: lookBack, values: odd, types: []string{"uint32"}},
		"rows":             {formula: cumsum, draw: cores(rowsBetween(minTiled/2, minTiled), "rx"), variant: lookBack, values: extreme, types: []string{"int8 int64", "uint16 uint64"}},
	})
}

func TestLongRowsAgreeWithGo(t *testing.T) {
	t.Parallel()
	checkClasses(t, map[string]class{
		"smem of a block": {formula: threePasses, draw: cores(rowsBetween(9000, 20000), "x=1"), variant: smemRows, types: []string{"int16 int16 int64", "float16 float16 float32"}},
		"smem of several": {formula: threePasses, draw: cores(rowsBetween(40000, 150000), "x@1"), variant: smemRows, types: []string{"float32", "float64", "int8 int8 int64"}},
		"smem with gains": {formula: gained, draw: cores(rowsBetween(20000, 90000), "xx1=1"), variant: smemRows, types: []string{"float32 float32 float32 float32 int64", "float64 float64 float64 float64 int64"}},
		"512 threads":     {formula: twoPasses, draw: cores(rowsBetween(8200, 16000), "x="), variant: variant{"block-rows ", []string{"BLOCK = 512;"}}, types: []string{"float32"}},
		"1024 threads":    {formula: twoPasses, draw: cores(rowsBetween(16400, 32000), "xx"), variant: variant{"block-rows ", []string{"BLOCK = 1024;"}}, types: []string{"float32"}},
	})
}

func TestSharedWeightsAgreeWithGo(t *testing.T) {
	t.Parallel()
	byVectors := variant{"", []string{"for_each_vector(items"}}
	checkClasses(t, map[string]class{
		"by vectors": {formula: scaled, draw: cores(rowsBetween(600, 8000), "xwwx"), variant: byVectors, types: []string{"float32", "int16", "float64"}},
		"in place":   {formula: scaled, draw: cores(rowsBetween(600, 8000), "xww@"), variant: byVectors, types: []string{"int16", "float32"}},
		"smem":       {formula: scaled, draw: cores(rowsBetween(40000, 90000), "xww="), variant: smemRows, types: []string{"int32", "int16", "float64"}},
	})
}

func TestMisalignedRowsAgreeWithGo(t *testing.T) {
	t.Parallel()
	tail := variant{"", []string{"TAIL = true"}}
	manyRows := func(d dice) (shape, axes []int) { return []int{d.between(2, 60), d.length(32, 3000)}, []int{1} }
	checkClasses(t, map[string]class{
		"weighted":      {formula: weighted, draw: cores(manyRows, "xx11"), variant: tail, types: []string{"int8 int8 int64", "float32", "int16 float32"}},
		"scan in place": {formula: checkedCumsum, draw: cores(manyRows, "x@1"), variant: tail, types: []string{"float32", "float64"}},
		"scan in order": {formula: affineAccumulate, draw: cores(manyRows, "xxxx"), variant: tail, values: odd, types: []string{"uint32"}},
		"extremes":      {formula: extremes, draw: cores(manyRows, "x1111"), variant: tail, values: extreme, types: extremeTypes("int16", "uint8", "int8", "uint16", "bool", "float16", "float32", "float64")},
		"bools":         {formula: argmax, draw: cores(manyRows, "x1"), variant: tail, values: extreme, types: []string{"bool int64"}},
		"narrow sums":   {formula: sumAndMean, draw: cores(rowsBetween(70000, 300000), "x11"), variant: tail, values: extreme, types: []string{"int16 int64 float64", "uint16 uint64 float64", "int8 int64 float64", "uint8 uint64 float64"}},
	})
}
