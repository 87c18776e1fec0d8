// Package sweep draws a broad sample of layouts at random, as a kernel file for `gpuelem bench`.
// Workloads that someone picks tend to be those that are already fast.
package sweep

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

const (
	// FullBytes is several times a GPU's cache, so a case of that size measures its memory.
	FullBytes = 256 << 20
	// TinyBytes is the least that leaves room for six axes of the widest elements.
	TinyBytes = 64 << 10

	maxBytes = 1 << 40

	// These are multiples of a case's minBytes. At FullBytes they are 638 MB and 1.9 GB.
	maxCaseScale  = 2.375
	maxArrayScale = 7
)

// A class is a family of layouts.
type class struct {
	name  string
	count int // a multiple of the number of types, so that each has an equal share
	types []dtype.Type
	draw  func(*draw) call
}

var (
	everySize = []dtype.Type{dtype.Uint8, dtype.Float16, dtype.Float32, dtype.Float64, dtype.Complex128}
	floats    = []dtype.Type{dtype.Float16, dtype.Float32, dtype.Float64}

	// standIns sometimes take the place of a type of their size, in the classes that take any.
	standIns = map[dtype.Type][]dtype.Type{
		dtype.Uint8:   {dtype.Int8},
		dtype.Float16: {dtype.Int16},
		dtype.Float32: {dtype.Int32},
		dtype.Float64: {dtype.Int64, dtype.Complex64},
	}
)

var classes = []class{
	{"broadcast", 20, everySize, broadcast},
	{"transposed", 20, everySize, transposed},
	{"shortswap", 20, everySize, shortSwap},
	{"permuted", 20, everySize, permuted},
	{"shortinner", 20, everySize, shortInner},
	{"oddinner", 20, everySize, oddInner},
	{"misaligned", 20, everySize, misaligned},
	{"stepped", 20, everySize, stepped},
	{"reversed", 20, everySize, reversed},
	{"stencil", 20, everySize, stencil},
	{"primerows", 15, everySize, primeRows},
	{"shortrows", 15, everySize, shortRows},
	{"longrows", 15, everySize, longRows},
	{"fusedrows", 15, floats, fusedRows},
	{"tall", 15, everySize, tall},
	{"columns", 15, everySize, columns},
	{"fewlong", 15, everySize, fewLong},
	{"middle", 15, everySize, middle},
	{"apart", 15, everySize, apart},
	{"scanrows", 15, everySize, scanRows},
	{"scancolumns", 15, everySize, scanColumns},
}

// Case is one call, named CLASS_TYPE_N.
type Case struct {
	kernelfile.Entry
	Bytes int // the fewest that it must read and write
}

// call is what a class draws.
type call struct {
	kernelfile.Entry
	newBytes int // of the output, unless it has an operand
}

// Generate returns the cases of a seed. Each moves between minBytes and about 2.4 times
// as many. Well below FullBytes, the longest rows are cut down to fit.
func Generate(seed uint64, minBytes int) ([]Case, error) {
	if minBytes < TinyBytes || minBytes > maxBytes {
		return nil, fmt.Errorf("the size of a case must be from %d to %d bytes, not %d", TinyBytes, maxBytes, minBytes)
	}
	var cases []Case
	for _, c := range classes {
		rng := stream(seed, c.name)
		for i := range c.count {
			t := c.types[i%len(c.types)]
			if others := standIns[t]; len(c.types) == len(everySize) && others != nil && rng.IntN(5) == 0 {
				t = others[rng.IntN(len(others))]
			}
			name := fmt.Sprintf("%s_%s_%d", c.name, t, i+1)
			fitted, err := c.fit(rng, t, minBytes)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			fitted.Name = name
			cases = append(cases, fitted)
		}
	}
	return cases, nil
}

// stream gives a class numbers of its own, so that a change to one leaves the others' cases alone.
func stream(seed uint64, className string) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprint(hash, className)
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

// fit draws a call of the right size. It scales a call that is not, and draws another only if
// that fails, or else the sample would lean to the layouts whose bytes are easy to guess.
func (c class) fit(rng *rand.Rand, t dtype.Type, minBytes int) (Case, error) {
	const draws, scalings = 1000, 8
	for range draws {
		seed, target := rng.Uint64(), float64(minBytes)*math.Pow(maxCaseScale, rng.Float64())
		elements := target / float64(t.Size())
		for scaling := range scalings {
			d := &draw{Rand: rand.New(rand.NewPCG(seed, 0)), dtype: t, elements: max(1, int(elements))}
			drawn := c.draw(d)
			bytes, err := drawn.fewestBytes()
			if err != nil {
				return Case{}, err
			}
			isInRange := bytes >= minBytes && float64(bytes) <= maxCaseScale*float64(minBytes)
			fits := isInRange && d.largest <= maxArrayScale*minBytes
			if fits && scaling > 0 {
				return Case{drawn.Entry, bytes}, nil
			}
			elements *= target / float64(bytes)
		}
	}
	return Case{}, fmt.Errorf("no layout of this class fits in %d bytes", minBytes)
}

func (c call) fewestBytes() (int, error) {
	job, err := workload.Check(c.Entry)
	if err != nil {
		return 0, err
	}
	operands, err := job.Placeholders()
	if err != nil {
		return 0, err
	}
	return operands.InputBytes() + operands.OutputBytes() + c.newBytes, nil
}
