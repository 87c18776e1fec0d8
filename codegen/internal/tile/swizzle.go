package tile

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// A swizzle permutes the eight granules in each row of banks. It flips these bits of an address
// by the address's higher bits, shifted down.
const swizzleMask = 0x70

// swizzleShifts are those that are tried. The first permutes nothing.
var swizzleShifts = [...]int{31, 3, 4, 5, 6, 7, 8, 9}

// swizzle returns the shift that best spreads a warp's first loads of an argument over the banks.
func (p *Planner) swizzle(arg, vec int) (best int) {
	// Wider elements take several banks, so fewer threads are served at once.
	wordBytes := max(p.Args[arg].Size, 4)
	var buffer [gpu.WarpSize]int
	addresses := buffer[:bankBytes/wordBytes]
	p.firstLoads(p.copyOf(arg), uint32(vec), addresses)

	fewest := len(addresses) + 1
	for _, shift := range swizzleShifts {
		ways := conflictWays(addresses, shift, wordBytes)
		if ways < fewest {
			best, fewest = shift, ways
		}
		if fewest == 1 {
			break
		}
	}
	return best
}

// firstLoads finds where in a copy each of the first few threads starts its vector. It divides
// in 32 bits, which is quicker, because every launch does this.
func (p *Planner) firstLoads(c *arrayCopy, vec uint32, addresses []int) {
	runLength := uint32(p.runLength())
	vectorsPerRun := max(1, runLength/vec)
	for thread := range uint32(len(addresses)) {
		element := thread/vectorsPerRun*runLength + thread%vectorsPerRun*vec
		address := c.runBack
		for axis := 0; element > 0 && axis < kind.MaxRank; axis++ {
			extent := uint32(p.Extent[axis])
			address += int(element%extent) * c.pitch[axis]
			element /= extent
		}
		addresses[thread] = address
	}
}

// conflictWays returns the most words that one bank must serve in turn, for loads from swizzled addresses.
// There are as many banks as addresses.
func conflictWays(addresses []int, shift, wordBytes int) (ways int) {
	var lastWord [gpu.WarpSize]int32 // counted from 1
	var words [gpu.WarpSize]int32
	log2WordBytes := bits.TrailingZeros(uint(wordBytes))
	for _, address := range addresses {
		word := (address ^ address>>shift&swizzleMask) >> log2WordBytes
		bank := word & (len(addresses) - 1)
		if lastWord[bank] != int32(word+1) {
			lastWord[bank] = int32(word + 1)
			words[bank]++
			ways = max(ways, int(words[bank]))
		}
	}
	return ways
}
