// Package tiletest_test compares the variants that large calls get with plain Go.
package tiletest_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestMain(m *testing.M) { devicetest.Main(m, new(*elemwise.Device)) }

var isThinned = devicetest.IsThinned

func must[T any](value T, err error) T { return fixture.Must(value, err) }

var noError = fixture.NoError

// device is one test's own, so that its log tells which variant that test's last call ran.
type device struct {
	*elemwise.Device
	slog.Handler
	variant string
}

func open(t *testing.T) *device {
	t.Helper()
	d := &device{Handler: slog.DiscardHandler}
	d.Device = devicetest.Open(t, elemwise.WithLogger(slog.New(d)))
	return d
}

func (*device) Enabled(context.Context, slog.Level) bool { return true }

func (d *device) Handle(_ context.Context, r slog.Record) error {
	for attr := range r.Attrs {
		if attr.Key == "variant" {
			_, d.variant, _ = strings.Cut(attr.Value.String(), " ") // the types come first
		}
	}
	return nil
}

// variant is a kind of them: how its name starts, and what its source has.
type variant struct {
	name  string
	marks []string
}

var (
	tiled      = variant{"tiled ", []string{"RUN_RANK"}}
	inBulk     = variant{"tiled ", []string{"RUN_RANK", "BULK = true"}}
	wholeCores = variant{"tiled-cores ", []string{"CORE_AXES", "WHOLE_CORES = true"}}
	chunked    = variant{"tiled-parts ", []string{"CORE_AXES", "!reduce_chunks("}}
	lookBack   = variant{"tiled-parts ", []string{"CORE_AXES", "dynamic_block_index("}}
	smemRows   = variant{"smem-rows ", []string{"arrive_and_wait("}}
)

func (v variant) matches(source string) bool {
	for _, mark := range v.marks {
		if !strings.Contains(source, mark) {
			return false
		}
	}
	return true
}

func (d *device) wantVariant(t *testing.T, v variant) {
	t.Helper()
	if !strings.HasPrefix(d.variant, v.name) {
		t.Fatalf("the call ran %q, want %q", d.variant, v.name+"...")
	}
}
