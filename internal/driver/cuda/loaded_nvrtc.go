package cuda

import (
	"slices"

	"github.com/gpuelem/gpuelem/nvrtc"
)

// loadedNVRTC compiles with a library that was found at run time.
type loadedNVRTC struct{ lib *nvrtc.Library }

func loadNVRTC(config nvrtc.Config) (toolchain, error) {
	lib, err := nvrtc.Open(config)
	if err != nil {
		return nil, err
	}
	return loadedNVRTC{lib}, nil
}

func (l loadedNVRTC) name() string { return "NVRTC " + l.lib.Version().String() }

func (l loadedNVRTC) origin() string { return l.lib.Path() }

func (l loadedNVRTC) compile(source, target string, options nvrtc.Options) ([]byte, error) {
	isTarget := func(arch int) bool { return target == cubinTarget(arch) || target == ptxTarget(arch) }
	if !slices.ContainsFunc(l.lib.Archs(), isTarget) {
		return nil, errNoTarget
	}
	return l.lib.Compile(source, target, options)
}
