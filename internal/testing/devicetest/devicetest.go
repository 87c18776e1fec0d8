// Package devicetest gives tests their device, and a cache of compiled kernels that lasts from run to run.
// It is apart from fixture, which must not import elemwise.
package devicetest

import (
	"errors"
	"flag"
	"log"
	"os"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var everything = flag.Bool("everything", false, "try as many variants on the CPU device as on a GPU")

// onCPU is whether Main opened the CPU device.
var onCPU bool

// Main is the TestMain of a package that runs kernels. It sets *dev to the device "auto", in its
// strict mode. Every device that the package opens has the cache in [CacheDir], unless it names another.
func Main(m *testing.M, dev **elemwise.Device, options ...elemwise.DeviceOption) {
	if err := run(m, dev, options); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M, dev **elemwise.Device, options []elemwise.DeviceOption) (err error) {
	dir := keptCache()
	if dir == "" {
		if dir, err = os.MkdirTemp("", "gpuelem-test-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	if err := os.Setenv(cacheSetting, dir); err != nil {
		return err
	}
	driver.Strict.Store(true)
	if *dev, err = elemwise.Open("auto", options...); err != nil {
		return err
	}
	onCPU = (*dev).Info().Backend == "cpu"
	if !onCPU {
		fixture.KeepAllCases() // -short is for compute-sanitizer there, which should see every strategy
	}
	m.Run()
	return (*dev).Close()
}

// IsSlow reports whether Main opened the CPU device, and -everything does not ask for all that a GPU gets.
func IsSlow() bool { return onCPU && !*everything }

// IsThinned reports whether a test should try fewer variants: on the CPU device, where compiling is slow,
// or with -short, as suits a run under compute-sanitizer.
func IsThinned() bool { return IsSlow() || testing.Short() }

// Open opens the device "auto" until the test ends, with the cache in [CacheDir].
func Open(tb testing.TB, options ...elemwise.DeviceOption) *elemwise.Device {
	tb.Helper()
	options = append([]elemwise.DeviceOption{elemwise.WithCacheDir(CacheDir(tb))}, options...)
	dev, err := elemwise.Open("auto", options...)
	fixture.NoError(tb, err)
	tb.Cleanup(func() { fixture.NoError(tb, dev.Close()) })
	return dev
}

// Uncached is Open for a device that has compiled nothing, and has no disk cache.
func Uncached(tb testing.TB) *elemwise.Device {
	tb.Helper()
	return Open(tb, elemwise.WithCacheDir(""))
}
