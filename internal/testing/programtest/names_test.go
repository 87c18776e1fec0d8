package programtest_test

import (
	"regexp"
	"strings"
)

// awkward has words of C++, its headers and the language, and names that are the same in ASCII.
const awkward = `int float double class this new template namespace operator auto while switch default char8_t xor asm typeof
	co_await requires threadIdx blockIdx warpSize dim3 float4 uint size_t main std NULL NAN INFINITY M_PI EOF INT_MAX errno linux
	unix I CUDA __CUDACC__ __device__ defined j0 y1 gamma index sum min abs pi nan float32 T x x_ x2 x_2 _x __ α β x_α é1 名`

var (
	plainName  = regexp.MustCompile(`\bv\d+\b`)
	identifier = regexp.MustCompile(`\b[A-Za-z_]\w*`)
	comment    = regexp.MustCompile(`//.*`)
)

// rename tries awkward names for the variables. Most are words of the program's own source, whole
// or without a suffix, since those are the ones that could clash.
func (g *generator) rename() {
	if g.oneIn(4) {
		return
	}
	sources, _ := g.sources()
	source := strings.Join(sources, "\n")
	words := identifier.FindAllString(comment.ReplaceAllString(source, ""), -1)
	seen := map[string]bool{}
	for _, old := range plainName.FindAllString(g.Args+" "+g.Body, -1) {
		if seen[old] {
			continue
		}
		seen[old] = true
		name := pick(g, words[len(words)-1-g.IntN(1+g.IntN(len(words)))], pick(g, words...), g.word(awkward))
		if end := strings.LastIndex(name, "_"); end > 0 && g.oneIn(2) {
			name = name[:end]
		}
		if !seen[name] && !plainName.MatchString(name) {
			seen[name] = true
			g.try(g.renamed(old, name))
		}
	}
}

func (p program) renamed(old, name string) program {
	word := regexp.MustCompile(`\b` + old + `\b`)
	p.Args, p.Body = word.ReplaceAllString(p.Args, name), word.ReplaceAllString(p.Body, name)
	p.Operands, p.Dim = withKey(p.Operands, old, name), withKey(p.Dim, old, name)
	return p
}

func withKey[V any](m map[string]V, old, name string) map[string]V {
	renamed := map[string]V{}
	for key, value := range m {
		if key == old {
			key = name
		}
		renamed[key] = value
	}
	return renamed
}
