package cpu

import (
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// answers gives element i of each kernel's output, from the running sums of its input.
var answers = map[string]func(s sums, i, threads int) uint32{
	"pick":         func(s sums, i, _ int) uint32 { return s.at(i&^31 + (3*i-7)&31) },
	"flip":         func(s sums, i, _ int) uint32 { return s.at(i ^ 21) },
	"sum_warps":    func(s sums, i, _ int) uint32 { return s[i|31+1] - s[i&^31] },
	"sum_blocks":   func(s sums, i, threads int) uint32 { return s[i-i%threads+threads] - s[i-i%threads] },
	"scan_blocks":  func(s sums, i, threads int) uint32 { return s[i+1] - s[i-i%threads] },
	"broadcast":    func(s sums, i, threads int) uint32 { return s.at(i - i%threads + 7) },
	"large_locals": func(s sums, i, _ int) uint32 { return s.at(i) },
	"chain":        func(s sums, i, _ int) uint32 { return s[i+1] },
	"uneven": func(s sums, i, threads int) uint32 {
		return s.at(i&^31 + (i+i/threads%2*(i%threads/32))&31)
	},
	"shift": func(s sums, i, _ int) uint32 {
		if i%32 < 5 {
			return s.at(i)
		}
		return s.at(i - 5)
	},
}

// sums holds the total of the inputs before each index.
type sums []uint32

func (s sums) at(i int) uint32 { return s[i+1] - s[i] }

func answer(name string, threads int, in []uint32) []uint32 {
	s := make(sums, len(in)+1)
	for i, x := range in {
		s[i+1] = s[i] + x
	}
	want := make([]uint32, len(in))
	for i := range want {
		want[i] = answers[name](s, i, threads)
	}
	return want
}

func (r rig) check(t *testing.T, f driver.Function, name string, blocks, threads int) {
	t.Helper()
	in := randomWords(blocks * threads)
	got, err := r.run(f, threads, in)
	if err != nil {
		t.Error(err)
	} else if want := answer(name, threads, in); !slices.Equal(want, got) {
		t.Errorf("%s on %d blocks of %d, strict=%t (-want +got):\n%s", name, blocks, threads, r.strict, cmp.Diff(want, got))
	}
}

func TestCollectives(t *testing.T) {
	for _, r := range bothModes(t) {
		for name := range answers {
			f := r.load(t, collectives, name)
			for _, threads := range []int{32, 96, 256, 1024} {
				for _, blocks := range []int{1, 3, 100} {
					r.check(t, f, name, blocks, threads)
				}
			}
		}
	}
}

// The profiler and the collector send signals, which arrive while fibers are running.
func TestManyGoroutines(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	for _, r := range bothModes(t) {
		chain, sum := r.load(t, collectives, "chain"), r.load(t, collectives, "sum_blocks")
		var all sync.WaitGroup
		for g := range 32 {
			all.Go(func() {
				for range fixture.SampleSize(3, 1) {
					r.check(t, chain, "chain", 40, 1024>>(g%4))
					r.check(t, sum, "sum_blocks", 40, 32*(g+1))
					runtime.GC()
				}
			})
		}
		all.Wait()
	}
}

func TestTwoBlocksRunAtOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, r := range bothModes(t) {
		if _, err := r.run(r.load(t, collectives, "meet"), 64, randomWords(2*64)); err != nil {
			t.Error(err)
		}
	}
}

func TestLibrariesKeepTheirOwnSharedMemory(t *testing.T) {
	const source = `
template <class T> __device__ T count() { __shared__ T calls[1]; return ++calls[0]; }
extern "C" __global__ void first_call(const unsigned*, unsigned* out) {
  if (threadIdx.x == 0) out[0] = count<unsigned>();
  __syncthreads();
}`
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	r := newRig(t, false)
	for range 2 {
		if got, err := r.run(r.load(t, source, "first_call"), 32, randomWords(32)); err != nil || got[0] != 1 {
			t.Errorf("got %v, %v; want a count of 1", got, err)
		}
	}
}

func TestStrictShowsAMissingBarrier(t *testing.T) {
	r := newRig(t, true)
	in := randomWords(8 * 256)
	got, err := r.run(r.load(t, collectives, "missing_barrier"), 256, in)
	if err != nil {
		t.Fatal(err)
	}
	if slices.Equal(answer("broadcast", 256, in), got) {
		t.Error("the results were right without the barrier")
	}
}

// A fault ends the process, so each kernel runs in a copy of this one.
func TestStrictFaults(t *testing.T) {
	const kernelVar, imageVar = "GPUELEM_TEST_KERNEL", "GPUELEM_TEST_IMAGE"
	r := newRig(t, true)
	key := imageKey{collectives, true}
	if name := os.Getenv(kernelVar); name != "" {
		var err error
		if images[key], err = os.ReadFile(os.Getenv(imageVar)); err != nil {
			t.Fatal(err)
		}
		_, err = r.run(r.load(t, collectives, name), 64, randomWords(64))
		t.Fatal("the launch returned: ", err)
	}
	r.load(t, collectives, "chain")
	image := t.TempDir() + "/kernel.so"
	if err := os.WriteFile(image, images[key], 0o600); err != nil {
		t.Fatal(err)
	}
	const trap = "SIGILL|SIGTRAP"
	for name, signal := range map[string]string{
		"lane_skips_shuffle": trap, "lane_returns": trap, "warp_skips_barrier": trap, "partial_mask": trap,
		"stack_overflow": "SIGSEGV|SIGBUS",
	} {
		cmd := exec.Command(os.Args[0], "-test.run=^TestStrictFaults$")
		cmd.Env = append(os.Environ(), kernelVar+"="+name, imageVar+"="+image)
		if log, err := cmd.CombinedOutput(); err == nil || !regexp.MustCompile(signal).Match(log) {
			t.Errorf("%s ended with %v, want %s:\n%s", name, err, signal, log)
		}
	}
}

func TestBlocksMustBeWholeWarps(t *testing.T) {
	r := newRig(t, false)
	f := r.load(t, collectives, "flip")
	for _, threads := range []int{0, 48, 1056} {
		want := fmt.Sprintf("a kernel that synchronises needs blocks of 1 to 32 whole warps, not %d threads", threads)
		if diff := cmp.Diff(want, fmt.Sprint(errorOf(r.NewGraph([]driver.Op{{Function: f, Blocks: 1, Threads: threads}})))); diff != "" {
			t.Error(diff)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestOtherKernelsNeedNoFibers(t *testing.T) {
	const source = `
extern "C" __global__ void divide(const float* in, float* out) {
  out[threadIdx.x] = __fdividef(6, in[threadIdx.x]);
}`
	bits := math.Float32bits
	for _, r := range bothModes(t) {
		got, err := r.run(r.load(t, source, "divide"), 3, []uint32{bits(4), bits(0x1p126), bits(0x1p127)})
		if diff := cmp.Diff([]uint32{bits(1.5), bits(6 / 0x1p126), 0}, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
		if strings.Contains(translationUnit(source), fibers) || stacks.room != maxStacks {
			t.Error("a plain kernel paid for fibers")
		}
	}
}

func BenchmarkLaunch(b *testing.B) {
	for _, strict := range []bool{false, true} {
		for _, c := range []struct {
			name            string
			blocks, threads int
		}{{"shuffle_1000", 1, 256}, {"scan_blocks", 1, 256}, {"scan_blocks", 1, 1024}, {"scan_blocks", 4, 256}} {
			b.Run(fmt.Sprintf("strict=%t/%s/%dx%d", strict, c.name, c.blocks, c.threads), func(b *testing.B) {
				r := newRig(b, strict)
				f := r.load(b, collectives, c.name)
				memory, err := r.Alloc(4 * c.blocks * c.threads)
				if err != nil {
					b.Fatal(err)
				}
				defer r.Free(memory) //nolint:errcheck // the timing is over
				op := &driver.Op{Function: f, Blocks: c.blocks, Threads: c.threads, Params: []uint64{memory, memory, uint64(c.threads), 0}}
				b.ReportAllocs()
				for b.Loop() {
					if err := launch(op, strict); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
