package cpu

import (
	_ "embed"
	"errors"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/gpuelem/gpuelem/internal/driver"
)

//go:embed testdata/collectives.cu
var collectives string

// images saves compiling a source again for each test.
var images = map[imageKey][]byte{}

type imageKey struct {
	source string
	strict bool
}

// rig is a device that closes with its test.
type rig struct {
	driver.Device
	compiler driver.Compiler
	strict   bool
}

func newRig(tb testing.TB, strict bool) rig {
	tb.Helper()
	defer driver.Strict.Store(driver.Strict.Swap(strict))
	dev, compiler := Open()
	tb.Cleanup(func() {
		if err := dev.Close(); err != nil {
			tb.Error(err)
		}
	})
	return rig{dev, compiler, strict}
}

func bothModes(t *testing.T) []rig {
	t.Helper()
	return []rig{newRig(t, false), newRig(t, true)}
}

func (r rig) load(tb testing.TB, source, name string) driver.Function {
	tb.Helper()
	key := imageKey{source, r.strict}
	if images[key] == nil {
		image, err := r.compiler.Compile(source, false)
		if err != nil {
			tb.Fatal(err)
		}
		images[key] = image.Code
	}
	f, err := r.Load(images[key], name)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// run launches a kernel with the parameters of collectives.cu, and a thread for each input.
func (r rig) run(f driver.Function, threads int, in []uint32) (out []uint32, err error) {
	blocks, size := len(in)/threads, 4*len(in)
	scratchSize := 8 * (blocks + 2)
	scratch, err := r.Alloc(scratchSize + 2*size)
	if err != nil {
		return nil, err
	}
	src := scratch + uint64(scratchSize)
	dst := src + uint64(size)
	s, err := r.NewStream()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		r.Queue(s, &driver.Op{Kind: driver.Zero, Dst: scratch, Size: scratchSize}),
		r.Queue(s, &driver.Op{Kind: driver.Upload, Dst: src, Data: asBytes(in)}),
		r.Queue(s, &driver.Op{Function: f, Blocks: blocks, Threads: threads, Params: []uint64{src, dst, uint64(threads), scratch}}),
		r.DestroyStream(s))
	out = make([]uint32, len(in))
	copy(asBytes(out), bytesAt(dst, size))
	return out, errors.Join(err, r.Free(scratch))
}

func asBytes(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*len(words))
}

func randomWords(n int) []uint32 {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	words := make([]uint32, n)
	for i := range words {
		words[i] = random.Uint32N(1 << 20)
	}
	return words
}
