package codegen_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// Each of these loops can end on a test that its counter moves away from. Spelt plainly, most of them keep just one turn.
// Only the loop calls rint, so that its instruction shows where the loop's body has gone.
var fragileLoops = map[string]struct{ signature, loop string }{
	"down":            {"x[n], k", "for j := n-1; j >= 0; j-- { if j >= n { break }; s += rint(x[j]) }"},
	"down, test last": {"x[n], k", "for j := n-1; j > 0; j-- { s += rint(x[j]); if j > n { break } }"},
	"down in steps":   {"x, k", "for j := k; j > 1; j -= 3 { if j > k { break }; s += rint(x * j) }"},
	"up":              {"x[n], k", "for j := n//2; j < n; j++ { if j < n//2 { break }; s += rint(x[j]) }"},
	"up in steps":     {"x, int32 k", "for j := k; j < 99; j += 2 { if j < k { break }; s += rint(x * j) }"},
	"assert":          {"x[n], k", "for j := n-1; j >= 0; j-- { assert j < n; s += rint(x[j]) }"},
	"else":            {"x[n], k", "for j := n-1; j >= 0; j-- { if j < n { s += rint(x[j]) } else { break } }"},
	"condition":       {"x, int64 k", "j = k - 1; for j < k { s += rint(x * j); j--; if s > 9 { break } }"},
	"second counter":  {"x, int64 k", "j = k; for range k { j--; if j >= k { break }; s += rint(x * j) }"},
	"in a row":        {"x[n], int64 k", "t = max(x); for j := k; j > 0; j-- { if j > k { break }; s += rint(t * j) }"},
}

func TestLoopsSurviveNVRTC(t *testing.T) {
	library := openNVRTC(t)
	for name, c := range fragileLoops {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := must(codegen.Parse(c.signature+" -> y", "s = float32(0); "+c.loop+"; y = s"))
			p := must(k.Check([]codegen.Operand{array(dtype.Float32), weak(dtype.Int64), {}}, codegen.CheckOptions{}))
			wantLoop(t, library, p)
		})
	}
}

func TestLoopsInCUDACSurviveNVRTC(t *testing.T) {
	library := openNVRTC(t)
	const preamble = `
		constexpr int twice(int n) { int all = 0; while (n-- > 0) { if (all > 99) break; all += 2; } return all; }
		float total(float x, long long k) { float s = 0; for (auto j = k; j > 0; j--) { if (j > k) return s; s += rintf(x * j); } return s; }`
	for name, loop := range map[string]string{
		"break":    "for (auto j = k - 1; j >= 0; j--) { if (j >= k) break; s += rintf(x * j); }",
		"conjunct": "for (auto j = k - 1; j >= 0 && j < k; j--) s += rintf(x * j);",
		"while":    "auto j = k; while (j > 1) { if (int next = j - 1; j > k) { break; } else if (int rest = next) s += rintf(x * j); j -= 3; }",
		"do":       "auto j = k; do if (j <= k) s += rintf(x * j); else break; while (--j > 0);",
		"preamble": "static_assert(twice(2) == 4); s = total(x, k);",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := must(codegen.ParseCUDA("float32 x, int64 k -> float32 y", "float s = 0; "+loop+" y = s;", preamble))
			wantLoop(t, library, must(k.Check([]codegen.Operand{array(dtype.Float32), array(dtype.Int64), {}}, codegen.CheckOptions{})))
		})
	}
}

func TestAMistakeInALoopInCUDACIsFoundAsItWasWritten(t *testing.T) {
	const body = "y = 0; while (y < x) { if (y > 9 || bb) break; y++; }"
	p := must(must(codegen.ParseCUDA("float32 x -> float32 y", body, "")).Check([]codegen.Operand{array(dtype.Float32), {}}, codegen.CheckOptions{}))
	source := must(p.Source(codegen.Generic{}))
	_, err := openNVRTC(t).Compile(source, "compute_90", nvrtc.Exact)
	want := "body:1:37: identifier \"bb\" is undefined\n    " + body + "\n" + strings.Repeat(" ", 40) + "^~"
	if diff := cmp.Diff(want, codegen.Locate(err, source).Error()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantLoop(t *testing.T, library *nvrtc.Library, p *codegen.Program) {
	t.Helper()
	ptx := string(must(library.Compile(must(p.Source(codegen.Generic{})), "compute_90", nvrtc.Exact)))
	if !isInLoop(ptx, "cvt.rni") {
		t.Error("the PTX has lost the loop")
	}
}

var branch = regexp.MustCompile(`bra(?:\.uni)?\s+(\$\w+);`)

// isInLoop reports whether the kernel can go from an instruction back to it without touching an output,
// which the loops over elements and cores do.
func isInLoop(ptx, instruction string) bool {
	lines, labels := strings.Split(ptx, "\n"), map[string]int{}
	for i, line := range lines {
		if label, isLabel := strings.CutSuffix(line, ":"); isLabel {
			labels[label] = i
		}
	}
	following := func(i int) (next []int) {
		line := strings.TrimSpace(lines[i])
		jump := branch.FindStringSubmatch(line)
		if jump != nil {
			next = append(next, labels[jump[1]])
		}
		ends := strings.HasPrefix(line, "bra") || strings.HasPrefix(line, "ret") || strings.HasPrefix(line, "st.") || i+1 == len(lines)
		if !ends {
			next = append(next, i+1)
		}
		return next
	}
	for start, line := range lines {
		if !strings.Contains(line, instruction) {
			continue
		}
		seen := map[int]bool{}
		for pending := following(start); len(pending) > 0; pending = pending[1:] {
			if i := pending[0]; !seen[i] {
				seen[i] = true
				pending = append(pending, following(i)...)
			}
		}
		if seen[start] {
			return true
		}
	}
	return false
}
