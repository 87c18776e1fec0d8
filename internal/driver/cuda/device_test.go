package cuda

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/nvrtc"
)

var noError = fixture.NoError

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Errorf("error (-want +got):\n%s", diff)
	}
}

// compile skips the test for lack of NVRTC, unless the environment names one.
func compile(t *testing.T, c driver.Compiler, source string) driver.Image {
	t.Helper()
	image, err := c.Compile(source, false)
	if _, ok := errors.AsType[*nvrtc.NotFoundError](err); ok {
		if setting := os.Getenv("GPUELEM_NVRTC"); setting == "" || setting == "off" {
			t.Skipf("needs NVRTC: %v", err)
		}
	}
	noError(t, err)
	return image
}

// echoSource is a kernel with as many parameters as there can be, one of them
// narrow. It writes its grid and their values to the address in the first.
func echoSource() string {
	var params, stores strings.Builder
	for i := 2; i < maxParams; i++ {
		fmt.Fprintf(&params, ", word p%d", i)
		fmt.Fprintf(&stores, "  out[%d] = p%[1]d;\n", i)
	}
	return fmt.Sprintf(`typedef unsigned long long word;
extern "C" __global__ void echo(word *out, unsigned narrow%s) {
  if (blockIdx.x || threadIdx.x) return;
  out[0] = (word)gridDim.x << 32 | blockDim.x;
  out[1] = narrow;
%s}`, &params, &stores)
}

// rig is a device under test, with a stream and an image of echo that it can load.
type rig struct {
	driver.Device
	stream driver.Stream
	image  []byte
}

func newRig(t *testing.T, d driver.Device, image []byte) rig {
	t.Helper()
	s, err := d.NewStream()
	noError(t, err)
	return rig{d, s, image}
}

func (r rig) close() error { return errors.Join(r.DestroyStream(r.stream), r.Close()) }

func (r rig) queue(ops ...driver.Op) error {
	for i := range ops {
		if err := r.Queue(r.stream, &ops[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r rig) launch(f driver.Function, blocks, threads int, params []uint64) error {
	return r.queue(driver.Op{Function: f, Blocks: blocks, Threads: threads, Params: params})
}

// download returns some of the device's memory, through pinned memory.
func (r rig) download(src uint64, size int) (data []byte, err error) {
	stage, err := r.AllocHost(size)
	if err != nil {
		return nil, err
	}
	err = errors.Join(r.queue(driver.Op{Kind: driver.Copy, Dst: driver.AddressOf(stage), Src: src, Size: size}), r.Sync(r.stream))
	data = slices.Clone(stage)
	return data, errors.Join(err, r.FreeHost(stage))
}

func (r rig) alloc(t *testing.T, size int) uint64 {
	t.Helper()
	addr, err := r.Alloc(size)
	noError(t, err)
	t.Cleanup(func() { noError(t, errors.Join(r.Sync(r.stream), r.Free(addr))) })
	return addr
}

func (r rig) loadEcho(t *testing.T) driver.Function {
	t.Helper()
	f, err := r.Load(r.image, "echo")
	noError(t, err)
	return f
}

// checkEcho launches echo with values made from seed, and checks what arrives.
func (r rig) checkEcho(echo driver.Function, out uint64, seed int) error {
	params, want := make([]uint64, maxParams), make([]uint64, maxParams)
	for i := range params {
		params[i] = uint64(seed*maxParams+i) * 0x9e3779b97f4a7c15
	}
	copy(want, params)
	blocks, threads := 1+seed, 32
	params[0], want[0], want[1] = out, uint64(blocks<<32|threads), uint64(uint32(params[1]))
	if err := r.launch(echo, blocks, threads, params); err != nil {
		return err
	}
	clear(params)
	data, err := r.download(out, 8*maxParams)
	if err != nil {
		return err
	}
	got := unsafe.Slice((*uint64)(unsafe.Pointer(&data[0])), maxParams)
	if !slices.Equal(want, got) {
		return fmt.Errorf("parameters (-want +got):\n%s", cmp.Diff(want, got))
	}
	return nil
}

func TestGPU(t *testing.T) {
	dev, c, err := Open(0, "")
	if errors.Is(err, driver.ErrNoGPU) {
		t.Skipf("needs a GPU: %v", err)
	}
	noError(t, err)
	if info := dev.Info(); info.Name == "" || info.Memory <= 0 || info.Arch != c.Targets()[0] {
		t.Errorf("got %+v and the targets %v", info, c.Targets())
	}
	r := newRig(t, dev, compile(t, c, echoSource()).Code)
	testDevice(t, r)
	noError(t, r.close())
}

// testDevice checks what must hold on the real driver and the fake one alike.
func testDevice(t *testing.T, r rig) { //nolint:thelper // It is the test itself.
	t.Run("memory, directly and in a graph", func(t *testing.T) {
		a, b := r.alloc(t, 8), r.alloc(t, 8)
		text := []byte("abcdefgh")
		noError(t, r.queue(driver.Op{Kind: driver.Upload, Dst: a, Data: text}))
		clear(text)
		ops := []driver.Op{{Kind: driver.Zero, Dst: b, Size: 8}, {Kind: driver.Copy, Dst: b + 1, Src: a + 2, Size: 5}, {Kind: driver.Zero, Dst: b + 3, Size: 1}}
		graph, err := r.NewGraph(ops)
		noError(t, err)
		for _, work := range [][]driver.Op{ops, {{Kind: driver.Copy, Dst: b, Src: a, Size: 8}, {Kind: driver.Replay, Graph: graph}}} {
			noError(t, r.queue(work...))
			got, err := r.download(b, 8)
			if diff := cmp.Diff("\x00cd\x00fg\x00\x00", string(got)); err != nil || diff != "" {
				t.Errorf("error %v; memory (-want +got):\n%s", err, diff)
			}
		}
		noError(t, r.DestroyGraph(graph))
	})

	// Pages that were never pinned are what Pin gives where the driver cannot register them.
	t.Run("the caller's pages, pinned or not", func(t *testing.T) {
		for _, pins := range []bool{true, false} {
			pages, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
			noError(t, err)
			if pins {
				noError(t, r.Pin(pages))
			}
			addr, host := r.alloc(t, 8), driver.AddressOf(pages)
			ops := []driver.Op{{Kind: driver.Copy, Dst: addr, Src: host, Size: 4}, {Kind: driver.Copy, Dst: host + 4, Src: addr, Size: 4}}
			graph, err := r.NewGraph(ops)
			noError(t, err)
			for text, work := range map[string][]driver.Op{"abcd": ops, "efgh": {{Kind: driver.Replay, Graph: graph}}} {
				copy(pages, text)
				noError(t, errors.Join(r.queue(work...), r.Sync(r.stream)))
				if diff := cmp.Diff(text+text, string(pages[:8])); diff != "" {
					t.Errorf("pinned: %v; memory (-want +got):\n%s", pins, diff)
				}
			}
			if noError(t, r.DestroyGraph(graph)); pins {
				noError(t, r.Unpin(pages))
			}
			noError(t, unix.Munmap(pages))
		}
	})

	t.Run("unloading leaves other code", func(t *testing.T) {
		dropped, kept := r.loadEcho(t), r.loadEcho(t)
		noError(t, errors.Join(r.Unload(dropped), r.checkEcho(kept, r.alloc(t, 8*maxParams), 1), r.Unload(kept)))
	})

	t.Run("foreign memory and streams", func(t *testing.T) {
		addr := r.alloc(t, 4<<20)
		noError(t, errors.Join(r.CheckMemory(addr+8, 4<<20-8), r.CheckStream(r.stream), r.CheckStream(0)))
		for i, err := range []error{r.CheckMemory(addr, 1<<40), r.CheckMemory(8, 8), r.CheckStream(perThreadStream)} {
			if err == nil {
				t.Errorf("bad argument %d was accepted", i)
			}
		}
	})

	t.Run("out of memory", func(t *testing.T) {
		size := r.Info().Memory // the context itself takes some
		_, err := r.Alloc(size)
		if !errors.Is(err, driver.ErrOutOfMemory) {
			t.Errorf("got error %v, want ErrOutOfMemory", err)
		}
		wantError(t, err, fmt.Sprintf("out of device memory: no room for %d bytes on a GPU with %d in all", size, r.Info().Memory))
		r.alloc(t, 16)
	})

	t.Run("bad image", func(t *testing.T) {
		for _, image := range [][]byte{nil, []byte("not code")} {
			if _, err := r.Load(image, "echo"); codeOf(err) == 0 {
				t.Errorf("loading %q: got error %v, want the driver's", image, err)
			}
		}
		if _, err := r.Load(r.image, "absent"); !strings.HasPrefix(fmt.Sprint(err), `loading kernel "absent": `) {
			t.Errorf("got error %v, want one that names the kernel", err)
		}
		noError(t, r.Sync(r.stream))
	})

	t.Run("32 goroutines", func(t *testing.T) {
		echo := r.loadEcho(t)
		var wg sync.WaitGroup
		for g := range 32 {
			out := r.alloc(t, 8*maxParams)
			wg.Go(func() {
				if g%2 == 0 {
					runtime.LockOSThread() // for a thread that has never had a context
				}
				for i := range 20 {
					if err := r.checkEcho(echo, out, g*20+i); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		wg.Wait()
	})

	t.Run("launch allocates nothing", func(t *testing.T) {
		echo, params := r.loadEcho(t), make([]uint64, maxParams)
		params[0] = r.alloc(t, 8*maxParams)
		op := &driver.Op{Function: echo, Blocks: 1, Threads: 32, Params: params}
		if n := testing.AllocsPerRun(1000, func() { noError(t, r.Queue(r.stream, op)) }); n != 0 {
			t.Errorf("%v allocations in a launch", n)
		}
	})

	t.Run("launch limits", func(t *testing.T) {
		echo, params := r.loadEcho(t), make([]uint64, maxParams)
		wantError(t, r.launch(echo, 1<<32+1, 32, params), "launching a kernel: 4294967297 blocks, where this GPU takes up to 2147483647")
		wantError(t, r.launch(echo, 1, 1025, params), "launching a kernel: 1025 threads to a block, where this GPU takes 1 to 1024")
		wantError(t, r.launch(echo, 1, 32, append(params, 0)), "launching a kernel: 513 parameters, where a launch takes up to 512")
		noError(t, r.Sync(r.stream))
	})
}
