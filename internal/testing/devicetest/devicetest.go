// Package devicetest opens a device for one test. It is apart from fixture, which must not import elemwise.
package devicetest

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// Open opens the device "auto" until the test ends.
func Open(tb testing.TB, options ...elemwise.DeviceOption) *elemwise.Device {
	tb.Helper()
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
