package elemwise_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// rehearse warms a file up to its first compile.
func rehearse(t *testing.T, f *elemwise.KernelFile, config elemwise.WarmConfig) elemwise.WarmReport {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	report, err := f.Warm(ctx, config)
	if !errors.Is(err, context.Canceled) || report.Failed > 0 {
		t.Fatalf("got %v, want only the cancellation", err)
	}
	return report
}

func TestTheFirstReleasesKernelFileOpensWhole(t *testing.T) {
	const path = "../cmd/gpuelem/testdata/released/kernels.toml"
	var tables []string
	for _, e := range must(kernelfile.Load(path)).Entries {
		tables = append(tables, e.String())
	}
	text := string(must(os.ReadFile(path)))
	if diff := cmp.Diff(text, strings.Join(tables, "\n")); diff != "" {
		t.Errorf("the file, read and written again (-want +got):\n%s", diff)
	}
	keys := map[string]bool{}
	for _, key := range regexp.MustCompile(`(?m)^\w+ = `).FindAllString(text, -1) {
		keys[key] = true
	}
	if len(keys) != 20 {
		t.Errorf("it has only the keys %v", keys)
	}
	rehearse(t, must(elemwise.LoadKernelFile(path)), elemwise.WarmConfig{Archs: []string{"cpu"}})
}

func TestARefusedEntryCostsABundleOnlyThatKernel(t *testing.T) {
	stored := must(cache.ReadBundle(bytes.NewReader(bundleOf(t, []byte(tripleFile)))))
	stored.Definitions += "\n[[kernel]]\nname = 'refused'\nbody = 'out = a +* 2'\noperands = { a = [1] }\n"
	bundle := stored.Bytes()

	file, d := elemwise.MustKernelFile(bundle), open(t, noCompiler(t, bundle)...)
	wantElements[int32](t, must(callOn(d, file.MustKernel("k"), 4)), 12)
	_, err := file.Kernel("refused")
	if _, ok := errors.AsType[*elemwise.KernelError](err); !ok || !strings.Contains(err.Error(), "`gpuelem extract BUNDLE > kernels.toml`") {
		t.Errorf("got %v, want the entry's error and the way to mend it", err)
	}
}

func TestRebuildingABundleDropsGPUsThatAreTooOld(t *testing.T) {
	old := cache.Bundle{Definitions: tripleFile, Targets: []string{"sm_60", "compute_60", "sm_80"}}
	report := rehearse(t, elemwise.MustKernelFile(old.Bytes()), elemwise.WarmConfig{Bundle: filepath.Join(t.TempDir(), "k.bundle")})
	if diff := cmp.Diff([]string{"sm_80", "compute_80"}, report.Archs); diff != "" {
		t.Errorf("architectures (-want +got):\n%s", diff)
	}
}
