package cuda

import (
	"structs"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// graphCalls are the loaded driver's functions for graphs.
type graphCalls struct {
	cuGraphCreate        func(graph *handle, flags uint32) code
	cuGraphDestroy       func(graph handle) code
	cuGraphAddKernelNode func(node *handle, graph handle, after []handle, count uintptr, params *kernelNode) code
	cuGraphAddMemcpyNode func(node *handle, graph handle, after []handle, count uintptr,
		params *copyNode, context handle) code
	cuGraphAddMemsetNode func(node *handle, graph handle, after []handle, count uintptr,
		params *fillNode, context handle) code
	cuGraphInstantiate func(executable *handle, graph handle, flags uint64) code
	cuGraphExecDestroy func(executable handle) code
	cuGraphLaunch      func(executable, stream handle) code
}

func (p *loadedDriver) graphEntries() []entryPoint {
	return []entryPoint{
		{"cuGraphCreate", &p.cuGraphCreate},
		{"cuGraphDestroy", &p.cuGraphDestroy},
		{"cuGraphAddKernelNode_v2", &p.cuGraphAddKernelNode},
		{"cuGraphAddMemcpyNode", &p.cuGraphAddMemcpyNode},
		{"cuGraphAddMemsetNode", &p.cuGraphAddMemsetNode},
		{"cuGraphInstantiateWithFlags", &p.cuGraphInstantiate},
		{"cuGraphExecDestroy", &p.cuGraphExecDestroy},
		{"cuGraphLaunch", &p.cuGraphLaunch},
	}
}

// kernelNode is CUDA_KERNEL_NODE_PARAMS_v2.
type kernelNode struct {
	_           structs.HostLayout
	function    handle
	grid, block [3]uint32
	_           uint32 // dynamic shared memory
	params      *[maxParams]*uint64
	_           [3]uintptr // other ways to give the parameters and the function
}

// copyNode is CUDA_MEMCPY3D.
type copyNode struct {
	_                    structs.HostLayout
	src, dst             copySide
	width, height, depth uintptr
}

type copySide struct {
	_             structs.HostLayout
	_             [4]uintptr // offsets
	memoryType    uint32
	_             uintptr // a host's pointer
	addr          uint64
	_             [2]uintptr // an array, and one reserved
	pitch, height uintptr
}

// fillNode is CUDA_MEMSET_NODE_PARAMS.
type fillNode struct {
	_                  structs.HostLayout
	dst                uint64
	_                  uintptr // the pitch
	value, elementSize uint32
	width, height      uintptr
}

func (p *loadedDriver) createGraph() (graph handle, err error) {
	err = p.check(p.cuGraphCreate(&graph, 0))
	return graph, err
}

func (p *loadedDriver) destroyGraph(graph handle) error { return p.check(p.cuGraphDestroy(graph)) }

func (p *loadedDriver) addNode(graph handle, after []handle, op *driver.Op, context handle) (node handle, err error) {
	count, size := uintptr(len(after)), uintptr(op.Size)
	switch op.Kind {
	case driver.Launch:
		f := frames.Get().(*frame)
		defer frames.Put(f)
		copy(f.values[:], op.Params)
		params := kernelNode{
			function: handle(op.Function),
			grid:     [3]uint32{uint32(op.Blocks), 1, 1},
			block:    [3]uint32{uint32(op.Threads), 1, 1},
			params:   &f.pointers,
		}
		err = p.check(p.cuGraphAddKernelNode(&node, graph, after, count, &params))
	case driver.Copy:
		const unified = 4 // the driver finds where the memory is
		side := func(addr uint64) copySide { return copySide{memoryType: unified, addr: addr, pitch: size, height: 1} }
		params := copyNode{src: side(op.Src), dst: side(op.Dst), width: size, height: 1, depth: 1}
		err = p.check(p.cuGraphAddMemcpyNode(&node, graph, after, count, &params, context))
	default:
		params := fillNode{dst: op.Dst, elementSize: 1, width: size, height: 1}
		err = p.check(p.cuGraphAddMemsetNode(&node, graph, after, count, &params, context))
	}
	return node, err
}

func (p *loadedDriver) instantiate(graph handle) (executable handle, err error) {
	err = p.check(p.cuGraphInstantiate(&executable, graph, 0))
	return executable, err
}

func (p *loadedDriver) destroyExecutable(executable handle) error {
	return p.check(p.cuGraphExecDestroy(executable))
}

func (p *loadedDriver) launchGraph(executable, stream handle) error {
	return p.check(p.cuGraphLaunch(executable, stream))
}
