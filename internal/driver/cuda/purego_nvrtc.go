//go:build !gorgonia

package cuda

import (
	"slices"

	"github.com/gpuelem/gpuelem/nvrtc"
)

// puregoNVRTC compiles with a library that was found at run time.
type puregoNVRTC struct{ lib *nvrtc.Library }

func newToolchain(config nvrtc.Config) (toolchain, error) {
	lib, err := nvrtc.Open(config)
	if err != nil {
		return nil, err
	}
	return puregoNVRTC{lib}, nil
}

func (p puregoNVRTC) name() string { return "NVRTC " + p.lib.Version().String() }

func (p puregoNVRTC) origin() string { return p.lib.Path() }

func (p puregoNVRTC) compile(source, target string) ([]byte, error) {
	isTarget := func(arch int) bool { return target == cubinTarget(arch) || target == ptxTarget(arch) }
	if !slices.ContainsFunc(p.lib.Archs(), isTarget) {
		return nil, errNoTarget
	}
	return p.lib.Compile(source, target)
}
