package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/nvrtc"
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

func TestConcurrentSearchesFindNumPysHits(t *testing.T) {
	answers := fixture.Load[struct {
		Bits     []dtype.F16
		IDs      []int64
		Searches []struct {
			Query   []float32
			Allowed []bool
			K       int
			Hits    []hit
		}
	}](t)
	x, err := newIndex(dev, answers.IDs, answers.Bits, len(answers.Bits)/len(answers.IDs))
	fixture.NoError(t, err)
	var all sync.WaitGroup
	for i, s := range answers.Searches {
		allowed, err := elemwise.FromSlice(dev, s.Allowed)
		fixture.NoError(t, err)
		for range 4 {
			all.Go(func() {
				hits, err := x.search(t.Context(), s.Query, allowed, s.K)
				if diff := cmp.Diff(s.Hits, hits, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateEmpty()); diff != "" || err != nil {
					t.Errorf("search %d: %v (-NumPy +got):\n%s", i, err, diff)
				}
			})
		}
	}
	all.Wait()
}

// The embedded bundle is for GPUs. For the CPU device its kernels are built again, which also shows whether it is stale.
func bundleForCPU(t *testing.T) elemwise.DeviceOption {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cpu.bundle")
	dir := filepath.Join(devicetest.CacheDir(t), "search") // apart, so that it is quick to list
	_, err := elemwise.MustKernelFile(bundle).Warm(t.Context(), elemwise.WarmConfig{Archs: []string{"cpu"}, Bundle: path}, elemwise.WithCacheDir(dir))
	fixture.NoError(t, err)
	embedded, folder := fixture.Must(cache.ReadBundle(bytes.NewReader(bundle))), cache.Open(dir, 1<<30)
	built := fixture.Must(cache.ReadBundle(bytes.NewReader(fixture.Must(os.ReadFile(path)))))
	for _, info := range fixture.Must(folder.List()) {
		key := fixture.Must(folder.Find(info.ID)).Key
		if _, isCurrent := built.Get(key); !isCurrent {
			continue
		}
		if _, found := embedded.Get(cache.Key{Source: key.Source, Options: string(nvrtc.Exact), Target: "sm_90"}); !found {
			t.Errorf("the bundle lacks %s %s: run go generate ./examples/search", info.Name, info.Variant)
		}
	}
	return elemwise.WithBundleFile(path)
}

func TestRunsFromTheBundleWithNoCompiler(t *testing.T) {
	withBundle := elemwise.WithBundle(bundle)
	if dev.Info().ID == "cpu" {
		withBundle = bundleForCPU(t)
	}
	t.Setenv("CXX", "false")
	bare, err := elemwise.Open(dev.Info().ID, withBundle, elemwise.WithNVRTC("off"), elemwise.WithCacheDir(""))
	fixture.NoError(t, err)
	defer bare.Close()
	var report strings.Builder
	fixture.NoError(t, run(t.Context(), bare, &report))

	if stats := bare.CacheStats(); stats.BundleHits == 0 || stats.Compiles+stats.GenericFallbacks > 0 {
		t.Errorf("not every kernel came from the bundle, so run go generate ./examples/search: %+v", stats)
	}
	// Noise as strong as the row leaves a cosine near 0.7, and other rows have less than 0.2.
	found := regexp.MustCompile(`like (\d+):  (\d+) \(0\.[67]`).FindAllStringSubmatch(report.String(), -1)
	var got []string
	for _, match := range found {
		got = append(got, match[1]+" "+match[2])
	}
	if diff := cmp.Diff([]string{"500000 500000", "500001 500001", "500003 500003", "500004 500004"}, got); diff != "" {
		t.Errorf("queries that found their own row (-want +got):\n%s\n%s", diff, &report)
	}
}
