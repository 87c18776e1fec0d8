package elemwise

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var fuzzedTables = []string{
	`args = "int8 a -> out"` + "\nbody = \"\"\"\nout = -a\"\"\"",
	`body = 'out = a*k'` + "\norder = 'F'\nwhere = [true, false]\noperands = { a = 'int8[3,4][:, ::2]', k = 2 }",
	"ufunc = 'add'\nat = ['int8[5]', '1']\ncasting = 'unsafe'\ndtype = 'int8'\n[kernel.operands]\nx1 = 'int8[4,4]'\nx2 = 1.5",
	"ufunc = 'max'\naxis = [0, -1]\nkeepdims = true\noperands = { x = 'bool[2,3,4].T' }",
	"args = 'a, b -> c'\nbody = 'c = a | b'\nassociative = true\nmethod = 'reduceat'\naxis = 'all'\noperands.a = 'int64[9]'\noperands.indices = [0, 4]",
	"args = 'half x[n] -> y[m]'\nbody = 'y[:n] = x'\nfast_math = true\ndim = { m = 2000 }",
	"args = 'int a -> int b'\nbody = 'b = f(a);'\nlang = 'cuda'\npreamble = '#define f'",
	"like = 'other'\noperands = { x = [[1], [2]] }\n[[kernel]]\nname = 'other'\nufunc = 'abs'",
}

// FuzzBundle takes its bytes as a whole bundle, as all of one but its checksum, and as the
// kernel file inside one. Each goes as far as Open takes a bundle: to its kernels' sources.
func FuzzBundle(f *testing.F) {
	for _, table := range fuzzedTables {
		f.Add([]byte("[[kernel]]\nname = \"k\"\n" + table))
	}
	bundle := cache.Bundle{Definitions: "[[kernel]]\nname = 'k'\nufunc = 'sin'", Targets: []string{"sm_80", "sm_90"}}
	for _, target := range bundle.Targets {
		bundle.Add(cache.Entry{Key: cache.Key{Source: "source", Options: "-O", Target: target}, Compiler: "cc", Code: []byte{1}})
	}
	whole := bundle.Bytes()
	f.Add(whole)
	f.Add(whole[:len(whole)-sha256.Size])

	f.Fuzz(func(t *testing.T, data []byte) {
		fixture.Frugal(t, 256<<20+len(data)<<16)
		sum := sha256.Sum256(data)
		for _, file := range [][]byte{data, slices.Concat(data, sum[:]), (&cache.Bundle{Definitions: string(data)}).Bytes()} {
			bundle, err := cache.ReadBundle(bytes.NewReader(file))
			if err == nil {
				wantBundleKept(t, bundle)
				planDefinitions(t, bundle)
			} else if !errors.Is(err, cache.ErrDamaged) && !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("the error is of neither kind: %v", err)
			}
		}
	})
}

func wantBundleKept(t *testing.T, bundle *cache.Bundle) {
	t.Helper()
	again, err := cache.ReadBundle(bytes.NewReader(bundle.Bytes()))
	fixture.NoError(t, err)
	if diff := cmp.Diff(bundle, again, cmp.AllowUnexported(*bundle)); diff != "" {
		t.Errorf("bundle, written and read again (-want +got):\n%s", diff)
	}
}

func planDefinitions(t *testing.T, bundle *cache.Bundle) {
	t.Helper()
	wantPlace := func(err error) {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "file:%d", &line) // an inline table has none
		if !strings.HasPrefix(err.Error(), "file:") || line > strings.Count(bundle.Definitions, "\n")+1 {
			t.Errorf("the error is outside the file: %v", err)
		}
	}
	f, err := newKernelFile(kernelfile.InBundle("file", bundle))
	if err != nil {
		wantPlace(err)
		return
	}
	if strings.Contains(strings.ToLower(fmt.Sprint(f.file.Entries)), ".np") {
		return // it would open a file
	}
	plan, err := f.plan()
	fixture.NoError(t, err)
	for _, err := range plan.failures {
		wantPlace(err)
	}
	if len(plan.failures) > 0 {
		return
	}

	// Only such a file is written into a bundle.
	var tables []string
	for _, e := range f.file.Entries {
		tables = append(tables, e.String())
	}
	again, err := kernelfile.InBundle("file", &cache.Bundle{Definitions: strings.Join(tables, "\n")})
	fixture.NoError(t, err)
	if diff := cmp.Diff(f.file.Entries, again.Entries, cmpopts.IgnoreUnexported(kernelfile.Entry{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("entries, written and read again (-want +got):\n%s", diff)
	}
}
