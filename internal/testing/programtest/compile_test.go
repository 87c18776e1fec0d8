// Package programtest_test generates programs, and holds that whatever the checker accepts compiles.
package programtest_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var (
	count = flag.Int("programs", round, "how many programs to generate")
	first = flag.Int("seed", 0, "the seed of the first program")
)

// compilers returns those of NVRTC and the CPU device's that are installed.
func compilers(t *testing.T) (found []driver.Compiler) {
	t.Helper()
	t.Setenv("CXX", cmp.Or(os.Getenv("CXX"), "c++")+" -fsyntax-only")
	nvrtc := os.Getenv("GPUELEM_NVRTC")
	for i, c := range append(cuda.Compilers([]string{"sm_90"}, nvrtc), cpu.NewCompiler()) {
		if _, _, err := c.Describe(); err == nil {
			found = append(found, c)
		} else if i == 0 && nvrtc != "" && nvrtc != "off" {
			t.Fatal(err)
		}
	}
	if found == nil {
		t.Fatal("there is neither NVRTC nor a C++ compiler")
	}
	return found
}

func wantCompiles(t *testing.T, compilers []driver.Compiler, p program) (allSources string) {
	t.Helper()
	sources, err := p.sources()
	if err != nil {
		t.Fatalf("%s%v", p, err)
	}
	for _, c := range compilers {
		for _, source := range sources {
			// With -fsyntax-only, success leaves no library to read.
			if _, err := c.Compile(source, p.FastMath); err != nil && !errors.Is(err, fs.ErrNotExist) {
				log, _, _ := strings.Cut(err.Error(), "The source was:")
				t.Fatalf("%s%.2000s", p, log)
			}
		}
	}
	return strings.Join(sources, "\n")
}

func TestGeneratedProgramsCompile(t *testing.T) {
	compilers := compilers(t)
	var bodies, sources strings.Builder
	var ran, tried, accepted int
	for seed := *first; seed < *first+fixture.SampleSize(*count, 2); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g, err := generate(seed)
			if err != nil {
				t.Fatal(err)
			}
			t.Log(g.program)
			ran, tried, accepted = ran+1, tried+g.tried, accepted+g.accepted
			bodies.WriteString(g.Body)
			sources.WriteString(wantCompiles(t, compilers, g.program))
		})
	}
	t.Logf("%d programs compiled; on the way to them, %d of %d were accepted and rendered", ran, accepted, tried)
	if ran < round {
		return
	}
	if 2*accepted < tried {
		t.Errorf("only %d of %d programs were accepted", accepted, tried)
	}
	for _, f := range append(functions, reductions...) {
		if !regexp.MustCompile(`\b(` + strings.Join(append(f.Aliases, f.Name), "|") + `)\(`).MatchString(bodies.String()) {
			t.Errorf("no program calls %s", f.Name)
		}
	}
}
