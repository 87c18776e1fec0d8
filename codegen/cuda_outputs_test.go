package codegen_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
)

const sharedPreamble = `
#define N 4
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SQUARE(y) ((y) * (y))
#define SAME(a) (a)
#define SET(a, b) a = b
#define PART(z) z.real
#define OTHERWISE else
#define UNUSED(a)
#define AS(type) (type*)
constexpr int turns = 3;
struct Point { T x, y; };
struct Setter { T& to; __device__ Setter(T& r) : to(r) {} __device__ void operator()(T& r) { r = 1; } };
__device__ T twice(T v) { return 2 * v; }
__device__ T peek(const T& v) { return v; }
__device__ void set(T& r, T v) { r = v; }
__device__ void put(T v, T* p) { *p = v; }
__device__ void add(T& r, T v) { r += v; }
__device__ void add_twice(T v, T& r) { add(r, v); add(r, v); }
__device__ void step(T& r, T v, bool first) { if (first) r = v; else r += v; }
__device__ void deep(T& r, int n) { if (n > 0) deep(r, n - 1); else r = 0; }
__device__ bool solve(T v, T& r) { if (v < 0) return false; r = v; return true; }
__device__ T& either(T& a, T& b, bool c) { return c ? a : b; }
template <class U> __device__ void clear(U&& r) { r = 0; }
__device__ int block() { return blockIdx.x; }
`

// The output is y, or the complex z. A ^ marks the read that is refused.
var readFirst = []string{
	"^y += x;", "^y++;", "--^y;", "y = ^y + x;", "y = x * ^y", "y = max(^y, x);", "y = fmaf(x, x, ^y);", "if (x > ^y) y = x;", "y = x > 0 ? x : ^y;",
	"T t = ^y; y = x + t;", "y = -^y;", "y = (float)^y + x;", "y = float(^y);", "y = T(^y) + x;", "y = static_cast<T>(^y);", "atomicAdd(&^y, x);", "y = (^y);", "y = !^y;", "y = int(x) & int(^y);", "y = sin(1 + (^y));",
	"if (x > 0) ^y += x;", "if (x > 0) y = x; else ^y -= x;", "if (x < 0) return; ^y += x;", "if (^y) y = 0; else y = 1;", "if (x > 0) { y = 1; return; } ^y *= 2;",
	"for (int i = 0; i < 3; i++) ^y += x;", "for (int i = 0; i < x; i++) { if (i % 2) ^y += x; }", "for (int i = 0; i < 3; i++) if (i > x) y = ^y + x;",
	"for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) if (x * j > ^y) y = x * j;", "while (^y < x) y = x;", "do { ^y += 1; } while (y < x);",
	"for (; ^y < x; y++) {}", "switch (int(x)) { case 0: y = 1; break; default: ^y += x; }", "#pragma unroll\nfor (int i = 0; i < 3; i++) ^y += x;",
	"{ T y = 0; y += x; } ^y += x;", "for (int y = 0; y < 2; y++) {} ^y += x;", "Point p; p.y = x; ^y += p.y;", "/* y = 0; */ ^y += x; // y = 0", "T a[2] = {}; y = a[int(^y)];",
	"y = twice(^y);", "y = peek(^y) + x;", "add(^y, x);", "add_twice(x, ^y);", "y = MAX(^y, x);", "^y += SQUARE(x);", "y = sizeof(y) + ^y;",
	"#ifdef __CUDA_ARCH__\n^y += __expf(x);\n#else\ny += exp(x);\n#endif",
	"y = x & ^y;", "y = ~(1 << x) & ^y;", "y = (x | N) & ^y;", "y = abs(x) & ^y;", "y = (x * x) & ^y;", "y = (x > 0) & ^y;", "y = ((int)x) & (^y);", "y = ((x - (1))) & ^y;",
	"y = static_cast<int>(x) & ^y;", "y = MAX(x, 1) & ^y;", "y = x++ & ^y;", "y = T{1} & ^y;",
	"T a[2] = {x, ^y}; y = a[0] + a[1];", "float2 v = {x, ^y}; y = v.x + v.y;", "y = T{^y} + x;", "const float t{^y}; y = t;", "T a[1][2] = {{x, ^y}}; y = a[0][1];", "z = {x, ^z.real};",
	"const T& old = y; y = ^old + x;", "auto& r = y; ^r += x;", "T const& a = y; const T& b = a; y = ^b;", "x > 0 ? ^y += x : y = 0;", "x > 0 && (^y += x);",
	"^z += x;", "^z.real += x;", "z = x * ^z.real();", "z.real = x; z.imag = ^z.imag;", "z.real(^z.imag());", "z = conj(^z);",
}

var alwaysAssigned = []string{
	"y = x", "y = 0; y += x;", "y = 0, y += x;", "T t = y = x; y += t;", "(y) = x;", "if ((y = x) > 0) y *= y;", "x > 0 ? y = 1 : y = 2; y++;", "x < 0 ? y = 0 : y = x;",
	"if (x > 0) y = x; else y = -x; y += 1;", "if (x > 0) { y = 1; } else if (x < 0) { y = -1; } else { y = 0; }", "if (x > 0) { y = 1; return; } y = 2;",
	"if (x > 0) if (x > 1) y = 2; else y = 1; else y = 0;", "if (x > 0) y = 1; OTHERWISE y = 2;", "if constexpr (sizeof(T) == 4) y = x;", "if (sizeof(T) == 4) y = x;",
	"switch (int(x)) { case 0: case 1: y = 1; break; case 2: y = 2; [[fallthrough]]; default: y = 3; }", "if (x > 0) y = x; else __builtin_unreachable();",
	"for (y = 0; y < x; y++) {}", "for (int i = 0; i < N; i++) y = x;", "for (int i = 0; i < turns; i++) y = x;", "do { y = x; } while (y < 0);",
	"for (T t = x;; t /= 2) if (t < 1) { y = t; break; }", "T t = x; while (true) { if (t < 1) { y = t; return; } t /= 2; }", "T t = x; do { if (t-- < 1) { y = t; break; } } while (1);",
	"for (int i = 0; i < 3; i++) y = i == 0 ? x : y + x;", "for (int i = 0; i < 3; i++) if (i == 0 || x > y) y = x;", "for (int i = 0; i < 3; i++) if (i == 0) y = x; else y += x;",
	"for (int i = 0; i < 3; i++) if (i > 0) y += x; else y = x;", "for (int i = 0; i < 3; i++) { if (i == 0) y = 0; y += x; }", "for (int i = 0; i < 3; i++) { if (i == 0) { y = 0; continue; } y += x; }",
	"T c; sincos(x, &y, &c); y += c;", "modf(x, &y);", "put(x, &y); y++;", "*(int*)&y = 1;", "(int&)y = 1;", "static_cast<T&>(y) = x;", "reinterpret_cast<int&>(y) = 1;", "T* p = &y; *p = x;", "memcpy(&y, &x, sizeof y);",
	"set(y, x); y++;", "step(y, x, true);", "deep(y, 2);", "if (!solve(x, y)) y = -1;", "T t = 0; either(y, t, true) = x;", "clear(y); y += x;", "clear<T&>(y);", "T t; set(x > 0 ? y : t, x); y = x;",
	"Setter s(y); s.to = x;", "T t; Setter s(t); s(y);", "Setter{y}.to = x;", "T& r = y; r = x;", "T t, &r = y; r = x;", "auto&& r = (y); r = x;", "T& r(y); r = x;", "decltype(auto) r = y; r = x;",
	"T t; T& r = x > 0 ? y : t; r = x; y = r;", "T t; (x > 0 ? y : t) = x; y = x;", "auto f = [&](T v) { y = v; }; f(x);", "auto f = [](T& r) { r = 1; }; f(y);", "auto f = [](const T& y) { return y + 1; }; y = f(x);",
	"T t; { T y = 1; y += x; t = y; } y = t;", "T t = 0; for (int y = 0; y < 3; y++) t += y; y = t;", "{ T a = 1, y = a; y++; } y = x;", "{ decltype(x + 1) y; y = 0; } y = x;", "{ const T* y = &x; y++; } y = x;",
	"Point p = {x, x}; { auto [a, y] = p; y += a; } y = x;", "Point p = {x, x}, *q = &p; p.y += q->y; y = p.y;", "struct S { T y; } s = {x}; s.y++; y = s.y;",
	"// y += x;\ny = x;", `printf("y += %d", 'y'); y = x;`, "y = sizeof y + sizeof(y + 1);", "decltype(y + 1) t = x; y = t;", "(void)y; y = x;", "UNUSED(y); y = x;",
	"SET(y, x); y++;", "SAME(y) = x;", "#if 0\ny += x;\n#endif\ny = x;", "#ifdef __CUDA_ARCH__\nif (x > 0) {\n#else\nif (x >= 0) {\n#endif\ny = 1; } else y = 0;",
	"#ifdef __CUDA_ARCH__\nasm(\"mov.f32 %0, %1;\" : \"=f\"(y) : \"f\"(x));\n#else\ny = x;\n#endif", "#define RESULT y\nRESULT = x; y++;", "using Ref = T&; Ref r = y; r = x;",
	"goto start; again: y += x; return; start: y = 0; goto again;",
	"*(T*)(void*)&y = x;", "*(T* const)&y = x;", "*(T* __restrict__)&y = x;", "*(T*)(unsigned long long)&y = x;", "typedef T* P; *(P)&y = x;", "T* p; *(decltype(p))&y = x;",
	"(*(T(*)[1])&y)[0] = x;", "*AS(T)&y = x;", "T* p[1] = {&y}; *p[0] = x;", "Setter s = {y}; s.to = x;", "Setter const s[1] = {{y}}; s[0].to = x;", "T& r{y}; r = x;",
	"[&]() -> T { return y = x; }();", "y = x; T a[2] = {x, y}; y = a[1];", "const T& r = y; y = x; y += r;", "T& r = y; { T r = 1; r += x; } r = x;", "T& r = y; set(r, x);",
	"{ T& r = y; } T r = x; y = r;", "T& r = y; { T y = x; r = y; }", "const Setter& s = y; s.to = x;", "auto&& r(y); r = x;",
	"x > 1 ? y = 1 : x > 0 ? y = 2 : y = 3;", "x > 0 ? x > 1 ? y = 1 : y = 2 : (y = 3);", "x > 0 ? set(y, 1) : set(y, 2);", "x > 0 ? y = 1 : 0, y = 2;", "x > 0 ? y = 1, y++ : y = 2;",
	"(y = x) > 0 && (y *= 2);", "x > 0 && (y = x) || (y = 0);", "sizeof(T) == 4 && (y = x);", "x > 0 ? void(y = x) : __builtin_unreachable();", "y = x > 0 && x < 1;",
	"if (x < 0 || !solve(x, y)) y = -1;", "if (x > 0 && (y = x) > 1) y++; else y = 0;", "for (int i = 0; i < 3; i++) i == 0 ? y = x : y += x;",
	"z.real = x; z.imag = z.real;", "z.real(x); z.imag(z.real());", "sincos(x, &z.imag, &z.real);", "PART(z) = x; z.imag = 0;", "auto& [re, im] = z; re = im = x;",
}

var sometimesAssigned = []string{
	"if (x > 0) y = x;", "if (x > 0) y = 1; else if (x < 0) y = -1;", "if (x < 0) return; y = x;", "if (x > 0) { if (x > 1) y = 1; } else y = 0;", "if (x > 0) y = 1; y += x;",
	"switch (int(x)) { case 0: y = 1; break; case 1: y = 2; }", "switch (int(x)) { case 0: break; default: y = 2; }", "for (int i = 0; i < x; i++) y = i;",
	"for (int i = 0; i < N; i++) if (i > x) { y = i; break; }", "do { if (x < 0) break; y = x; } while (0);", "if (x > 0) set(y, x);", "{ T y = 1; } if (x > 0) y = x;",
	"x > 1 && (y = x);", "x < 1 && (y = x);", "x && (y = x);", "x < 1 || (y = x);", "x > 1 ? y = x : 0;", "x < 1 ? 0 : (y = x);", "(x > 1 ? y = 1 : x > 0 ? y = 2 : 0);",
	"x && solve(x, y);", "T& r = y; if (x > 0) r = x;",
	"z.real = x;", "z.imag(x);",
}

func outputOf(body string) (name, signature string, t dtype.Type) {
	if strings.Contains(strings.ReplaceAll(body, "size", ""), "z") {
		return "z", "T x -> complex64 z", dtype.Complex64
	}
	return "y", "T x -> T y", dtype.Float32
}

func TestACUDABodyCannotReadAnOutputFirst(t *testing.T) {
	for _, marked := range readFirst {
		before, after, _ := strings.Cut(marked, "^")
		name, signature, _ := outputOf(marked)
		_, err := codegen.ParseCUDA(signature, before+after, sharedPreamble)
		line, column := 1+strings.Count(before, "\n"), len(before)-strings.LastIndexByte(before, '\n')
		got, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		if diff := cmp.Diff(fmt.Sprintf("body:%d:%d: output %q is read before it is assigned", line, column, name), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", marked, diff)
		}
		if _, err := codegen.ParseCUDA(strings.Replace(signature, " ->", ", "+name+" ->", 1), before+after, sharedPreamble); err != nil {
			t.Errorf("%s, in place: %v", marked, err)
		}
	}
}

func TestOnlyACUDABodyThatAlwaysAssignsAnOutputTakesAnArrayForIt(t *testing.T) {
	for want, bodies := range map[error][]string{nil: alwaysAssigned, codegen.ErrArgs: sometimesAssigned} {
		for _, body := range bodies {
			_, signature, outType := outputOf(body)
			k, err := codegen.ParseCUDA(signature, body, sharedPreamble)
			if err == nil {
				_, err = k.Check([]codegen.Operand{array(dtype.Float32), {}}, codegen.CheckOptions{})
			}
			if err != nil {
				t.Errorf("%s: %v", body, err)
			} else if _, err := k.Check([]codegen.Operand{array(dtype.Float32), array(outType)}, codegen.CheckOptions{}); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", body, err, want)
			}
		}
	}
}

func TestTheBodiesThatAreAcceptedAreValidCPlusPlus(t *testing.T) {
	t.Parallel()
	var all strings.Builder
	for _, body := range append(alwaysAssigned, sometimesAssigned...) {
		all.WriteString("[&] {\n" + body + "\n;}();\n")
	}
	k := must(codegen.ParseCUDA("T x, T y, complex64 z -> T y, complex64 z", all.String(), sharedPreamble))
	p := must(k.Check([]codegen.Operand{array(dtype.Float32), array(dtype.Float32), array(dtype.Complex64)}, codegen.CheckOptions{}))
	source := must(p.Source(codegen.Generic{}))
	_, err := cpu.NewCompiler().Compile(source, false)
	noError(t, codegen.Locate(err, source))
}

func FuzzCUDA(f *testing.F) {
	for _, body := range append(alwaysAssigned, sometimesAssigned...) {
		f.Add(body, "")
	}
	f.Add("add(y, MAX(x, 1));", sharedPreamble)
	f.Fuzz(func(t *testing.T, body, preamble string) {
		_, err := codegen.ParseCUDA("T x -> T y", body, preamble)
		if _, isLocated := errors.AsType[*codegen.Error](err); err != nil && !isLocated {
			t.Errorf("got %v, want a *codegen.Error", err)
		}
	})
}
