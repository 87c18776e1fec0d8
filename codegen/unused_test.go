package codegen_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
)

var (
	cComment    = regexp.MustCompile(`//.*`)
	cWord       = regexp.MustCompile(`\w+`)
	cKernel     = regexp.MustCompile(`(?s)__global__ .*? ` + emit.Entry + `\((.*?)\) \{(.*?)\n\}\n`)
	cParameter  = regexp.MustCompile(`(\w+)\s*(?:,|$)`)
	cConstants  = regexp.MustCompile(`(?m)^constexpr .*`)
	cDefinition = regexp.MustCompile(`(\w+) = `)
)

// unusedNames lists the parameters that a source's kernel does not use, and the constants that nothing does.
func unusedNames(source string) (unused []string) {
	code := cComment.ReplaceAllString(source, "")
	kernel := cKernel.FindStringSubmatch(code)
	inKernel := cWord.FindAllString(kernel[2], -1)
	for _, parameter := range cParameter.FindAllStringSubmatch(kernel[1], -1) {
		if !slices.Contains(inKernel, parameter[1]) {
			unused = append(unused, parameter[1])
		}
	}
	mentions := map[string]int{}
	for _, word := range cWord.FindAllString(code, -1) {
		mentions[word]++
	}
	for _, line := range cConstants.FindAllString(code, -1) {
		for _, constant := range cDefinition.FindAllStringSubmatch(line, -1) {
			if mentions[constant[1]] == 1 {
				unused = append(unused, constant[1])
			}
		}
	}
	return unused
}

func TestKernelsUseAllTheirParameters(t *testing.T) {
	for _, e := range goldens() {
		for variant, isGeneric := range map[string]bool{"tuned": false, "generic": true} {
			if unused := unusedNames(sourceOfEntry(e, isGeneric)); unused != nil {
				t.Errorf("the %s kernel of %s does not use %s", variant, e.Name, strings.Join(unused, ", "))
			}
		}
	}
}
