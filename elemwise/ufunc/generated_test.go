package ufunc_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestWhatIsGeneratedIsCurrent(t *testing.T) {
	var worst worstErrors
	noError(t, json.Unmarshal(must(os.ReadFile("testdata/h100.json")), &worst))
	templates := template.Must(template.New("").Funcs(template.FuncMap{
		"goName": goName, "goAliases": goAliases, "goDoc": goDoc, "types": typeGroups, "worst": worst.describe, "join": strings.Join,
		"cell": strings.NewReplacer("|", `\|`).Replace,
	}).ParseGlob("testdata/*.tmpl"))

	for name, path := range map[string]string{"ufuncs.go.tmpl": "ufuncs.go", "functions.md.tmpl": "../../docs/functions.md"} {
		var text bytes.Buffer
		noError(t, templates.ExecuteTemplate(&text, name, codegen.Functions()))
		want := text.Bytes()
		if strings.HasSuffix(path, ".go") {
			want = must(format.Source(want))
		}
		fixture.Golden(t, path, string(want))
	}
}

func goName(name string) (camel string) {
	for word := range strings.SplitSeq(name, "_") {
		camel += strings.ToUpper(word[:1]) + word[1:]
	}
	return camel
}

// goAliases leaves out min and max, which outside a body mean NumPy's reductions.
func goAliases(f codegen.Function) []string {
	return slices.DeleteFunc(f.Aliases, func(alias string) bool { return alias == "min" || alias == "max" })
}

func goDoc(f codegen.Function) string {
	call := strings.Replace(strings.TrimPrefix(f.String(), f.Name), "*, ", "", 1)
	return fmt.Sprintf("%s takes %s, and gives %s.", goName(f.Name), call, strings.ReplaceAll(f.Doc, "`", ""))
}

// typeGroups names each kind of which all the types are listed, and the other types themselves.
func typeGroups(types []dtype.Type) string {
	if len(types) == len(dtype.All()) {
		return "all"
	}
	kinds := [...]string{dtype.Boolean: "bool", dtype.Unsigned: "integer", dtype.Signed: "integer", dtype.Float: "float", dtype.Complex: "complex"}
	var names []string
	for _, t := range types {
		if slices.ContainsFunc(dtype.All(), func(other dtype.Type) bool { return other.Kind() == t.Kind() && !slices.Contains(types, other) }) {
			names = append(names, t.String())
		} else {
			names = append(names, kinds[t.Kind()])
		}
	}
	return strings.Join(slices.Compact(names), ", ")
}

// describe gives a function's cell in the column for a type.
func (w worstErrors) describe(f codegen.Function, column string) string {
	if ulps, inexact := w[f.Name][column]; inexact {
		return fmt.Sprintf("%.2g", ulps)
	}
	if slices.Contains(f.Types, must(dtype.Parse(column))) {
		return "="
	}
	return ""
}
