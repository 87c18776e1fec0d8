package nvrtc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebitengine/purego"

	"github.com/gpuelem/gpuelem/internal/native"
	"github.com/gpuelem/gpuelem/internal/nvrtccall"
)

// result is an nvrtcResult. Zero means success.
type result int32

// api holds the functions of nvrtc.h that this package calls.
type api struct {
	getErrorString       func(result) string
	version              func(major, minor *int32) result
	getNumSupportedArchs func(count *int32) result
	getSupportedArchs    func(archs []int32) result
	createProgram        func(prog *uintptr, source, name string, headers int32, texts, names **byte) result
	destroyProgram       func(prog *uintptr) result
	compiler             nvrtccall.Compiler
	log, cubin, ptx      output
}

// output is the pair of functions that fetch one product of a compile.
type output struct {
	size func(prog uintptr, size *uintptr) result
	get  func(prog uintptr, dst []byte) result
}

func bind(handle native.Library) (*api, error) {
	a := new(api)
	for _, entry := range []struct {
		name string
		fn   any
	}{
		{"nvrtcVersion", &a.version},
		{"nvrtcGetErrorString", &a.getErrorString},
		{"nvrtcGetNumSupportedArchs", &a.getNumSupportedArchs},
		{"nvrtcGetSupportedArchs", &a.getSupportedArchs},
		{"nvrtcCreateProgram", &a.createProgram},
		{"nvrtcDestroyProgram", &a.destroyProgram},
		{"nvrtcGetProgramLogSize", &a.log.size},
		{"nvrtcGetProgramLog", &a.log.get},
		{"nvrtcGetCUBINSize", &a.cubin.size},
		{"nvrtcGetCUBIN", &a.cubin.get},
		{"nvrtcGetPTXSize", &a.ptx.size},
		{"nvrtcGetPTX", &a.ptx.get},
	} {
		addr, err := find(handle, entry.name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(entry.fn, addr)
	}
	addr, err := find(handle, "nvrtcCompileProgram")
	if err == nil {
		a.compiler, err = nvrtccall.New(addr)
	}
	return a, err
}

func find(handle native.Library, name string) (uintptr, error) {
	addr, err := handle.Symbol(name)
	if err != nil {
		return 0, fmt.Errorf("it has no function %s, so it is too old or not NVRTC", name)
	}
	return addr, nil
}

func (a *api) check(r result) error {
	if r == 0 {
		return nil
	}
	return errors.New(a.getErrorString(r))
}

// describe asks the library for its version and architectures.
func (a *api) describe() (Version, []int, error) {
	var major, minor, count int32
	if a.version(&major, &minor) != 0 || a.getNumSupportedArchs(&count) != 0 || count <= 0 {
		return Version{}, nil, errors.New("it does not answer, so it is probably the toolkit's link-time stub")
	}
	raw := make([]int32, count)
	if err := a.check(a.getSupportedArchs(raw)); err != nil {
		return Version{}, nil, fmt.Errorf("listing its architectures: %w", err)
	}
	archs := make([]int, count)
	for i, arch := range raw {
		archs[i] = int(arch)
	}
	slices.Sort(archs)
	return Version{int(major), int(minor)}, archs, nil
}

// program is one compile. Different programs may be in use on different threads.
type program struct {
	api    *api
	handle uintptr
}

func (a *api) newProgram(source string) (*program, error) {
	p := &program{api: a}
	if err := a.check(a.createProgram(&p.handle, source, "kernel.cu", 0, nil, nil)); err != nil {
		return nil, fmt.Errorf("passing the source to NVRTC: %w", err)
	}
	return p, nil
}

func (p *program) destroy() { p.api.destroyProgram(&p.handle) }

func (p *program) cubin() ([]byte, error) { return p.fetch(p.api.cubin) }

func (p *program) ptx() ([]byte, error) {
	text, err := p.fetch(p.api.ptx)
	return bytes.TrimRight(text, "\x00"), err
}

// log returns the compiler's messages, or "" if there are none to be had.
func (p *program) log() string {
	text, _ := p.fetch(p.api.log)
	return strings.TrimRight(string(text), "\x00\n")
}

func (p *program) fetch(out output) ([]byte, error) {
	var size uintptr
	r := out.size(p.handle, &size)
	data := make([]byte, size)
	if r == 0 {
		r = out.get(p.handle, data)
	}
	if err := p.api.check(r); err != nil {
		return nil, fmt.Errorf("fetching NVRTC's output: %w", err)
	}
	return data, nil
}
