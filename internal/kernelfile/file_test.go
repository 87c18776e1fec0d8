package kernelfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var check = fixture.NoError

func read(t *testing.T, text string) []Entry {
	t.Helper()
	f, err := Read("dir/k.toml", strings.NewReader(text))
	check(t, err)
	return f.Entries
}

func wantEntries(t *testing.T, got []Entry, want ...Entry) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Entry{}), cmpopts.IgnoreFields(Entry{}, "Dir"), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
}

func TestRead(t *testing.T) {
	const text = `
[[kernel]]
name = "again"
like = "scale"

[[kernel]]
name = "scale"
args = "a, b, c -> out"
body = """
t = a*b # µ
out = t*c"""
order = "f"
operands = { a = "a.npy", b = 2.0, c = [[1], [true]] }
`
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	check(t, err)
	scale := Definition{Args: "a, b, c -> out", Body: "t = a*b # µ\nout = t*c"}
	for _, text := range []string{text, "\ufeff" + windows, utf16} {
		wantEntries(t, read(t, text),
			Entry{Name: "again", Like: "scale", Definition: scale},
			Entry{Name: "scale", Definition: scale, Order: "f", Operands: map[string]string{"a": "a.npy", "b": "2e+00", "c": "[[1],[true]]"}})
	}
}

func TestReadErrors(t *testing.T) {
	const good = "[[kernel]]\nname = 'k'\nbody = 'out = a'\n"
	for text, want := range map[string]string{
		"":                              " has no [[kernel]] table",
		good + good:                     `:4: kernel "k": the name is taken by the kernel at k.toml:1`,
		good + "[[kernel]]":             ":4: kernel 2 has no name",
		good + "[[kernel]]\nname = 'j'": `:4: kernel "j": it has no body`,
		good + "like = 'k'":             `:1: kernel "k": like brings the ufunc, args, body, fast_math, associative, lang and preamble of another kernel`,
		good + "operand = 1":            ":4:1: unknown key kernel.operand (a [[kernel]] table has " + keys + ")",
		good + "dir = '/'":              ":4:1: unknown key kernel.dir",
		good + "args = 'a\n":            ":4:10: toml: ",
		good + "keepdims = 'no'":        ":4:12: a TOML string does not belong here",
		good + "operands = ['a']":       ":4:12: a TOML array does not belong here",
		good + "operands = {a.npy = 1}": `:1: kernel "k": operand a is a table`,

		good + "[[kernel]]\nname = 'j'\nlike = 'i'": `:4: kernel "j": k.toml has no kernel named "i" (it has k, j)`,
		good + "[[kernel]]\nname = 'j'\nlike = 'j'": `:4: kernel "j": like must name a kernel that has its own body`,
		"kernel = [{name = 'k'}]":                   `: kernel "k": it has no body`,
	} {
		if _, err := Read("k.toml", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), "k.toml"+want) {
			t.Errorf("%q:\n got %v\nwant k.toml%s", text, err, want)
		}
	}
}

func TestErrorsGetTheFilesLine(t *testing.T) {
	entries := read(t, `# line 1
[[kernel]]
name = "lines"
args = "a -> out"
body = '''
t = a
out = t'''
[kernel.operands]
body = 1
[[kernel]]
name = "escapes"
body = "t = a\nout = t"
[[kernel]]
name = "like"
like = "lines"`)
	inBody, inArgs := &codegen.Error{Part: "body", Line: 2}, &codegen.Error{Part: "signature", Line: 1}
	for _, c := range []struct {
		entry int
		err   error
		line  int
	}{{0, errors.New("other"), 2}, {0, inArgs, 4}, {0, inBody, 7}, {1, inBody, 12}, {1, inArgs, 10}, {2, inBody, 7}} {
		e := entries[c.entry]
		if got, want := e.Locate(c.err).Error(), fmt.Sprintf("dir/k.toml:%d: kernel %q: %v", c.line, e.Name, c.err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnyTextIsWrittenAsText(t *testing.T) {
	for _, text := range []string{
		"'", `"""`, "'''\n\"\"\"\\", "\n[[kernel]]\nname = 'x'\n", "a\r\nb\rc\n", "\t\x00\x1b\x7f µ\u2028", "ends in a quote\n\"", " \\\n ",
	} {
		e := Entry{Name: text, Definition: Definition{Args: text, Body: text}, Operands: map[string]string{text: text}}
		wantEntries(t, read(t, e.String()), e)
	}
	e := Entry{Name: "k", Definition: Definition{Body: "out = a # \xff"}}
	if got := read(t, e.String())[0].Body; !strings.HasPrefix(got, "out = a # ") {
		t.Errorf("a body that is not UTF-8 became %q", got)
	}
}
