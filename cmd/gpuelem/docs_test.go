package main

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

const blockRules = `Every code block in the docs is tested, by the tag after its opening fence:

  sh, or none    commands, one a line. gpuelem is run, except that bench only checks its flags and files.
                 Of go, python3 and the other programs in notRun, only the paths and tests' names are checked
  console        likewise, but a command follows "$ ", and then comes what it prints; "..." stands for any text
  kernel         a signature, an empty line and a body. It is called on arrays of its declared types, else float32
  toml           a kernel file. Its entries are called, and the page's commands have it as kernels.toml
  go             its lines, less comments, come in that order in one example*_test.go file, or one file under examples/.
                 Add an Example to docs/example_test.go if there is none to quote
  usage          forms of gpuelem's commands, whose flags must exist
  ANY unchecked: REASON    exempt, as in "text unchecked: a diagram"

Check with: go test ./cmd/gpuelem -run TestDocs`

// TestDocsRun runs each page's commands and kernels, in order, in a folder of the page's own.
func TestDocsRun(t *testing.T) {
	for _, p := range pages(t) {
		t.Run(strings.ReplaceAll(p.path, "/", "_"), func(t *testing.T) {
			t.Parallel()
			sh := newShell(t)
			for _, b := range p.blocks {
				switch b.tag {
				case "", "sh", "console":
					sh.runBlock(t, b)
				case "kernel":
					signature, body, _ := strings.Cut(b.text, "\n\n")
					blame(t, b, sh.callKernel(signature, body))
				case "toml":
					blame(t, b, sh.callFile(b.text))
				case "usage":
					for line := range strings.Lines(b.text) {
						blame(t, b, checkUsage(line))
					}
				case "go": // see TestDocsQuoteExamples
				default:
					if _, reason, _ := strings.Cut(b.tag, " unchecked: "); reason == "" {
						t.Errorf("%s: no rule for a block of %q.\n%s", b.at, b.tag, blockRules)
					}
				}
			}
			for i := range p.spans {
				checkSpan(t, sh, p.spans[i:])
			}
		})
	}
}

var (
	signatureSpan = regexp.MustCompile(`\w.* -> \w`)
	bodySpan      = regexp.MustCompile(`^out = `)
	commandSpan   = regexp.MustCompile(`^(gpuelem|go run \./cmd/gpuelem) (run|dump|bench|warm|extract|cache|info|completion|-)`)
)

// checkSpan checks the first of spans. A signature goes with a body for out that comes next on its line.
func checkSpan(t *testing.T, sh *shell, spans []excerpt) {
	t.Helper()
	switch s := spans[0]; {
	case s.each != "":
		sh.run(t, s, strings.ReplaceAll(s.each, "{}", s.text), nil)
	case commandSpan.MatchString(s.text) && strings.Contains(s.text, "="):
		sh.run(t, s, s.text, nil)
	case commandSpan.MatchString(s.text):
		blame(t, s, checkUsage(s.text))
	case foreign(s) || !signatureSpan.MatchString(s.text):
	case len(spans) > 1 && spans[1].at == s.at && bodySpan.MatchString(spans[1].text):
		blame(t, s, sh.callKernel(s.text, spans[1].text))
	default:
		_, err := elemwise.NewKernel(s.text, "assert true")
		if e, ok := errors.AsType[*codegen.Error](err); ok && e.Part == "signature" && !strings.Contains(e.Message, "assign") {
			blame(t, s, err)
		}
	}
}

func blame(t *testing.T, e excerpt, err error) {
	t.Helper()
	if err != nil {
		t.Errorf("%s: %v", e.at, err)
	}
}

func (sh *shell) callKernel(signature, body string) error {
	k, err := codegen.Parse(signature, body)
	if err != nil {
		return errors.Join(err, errors.New(blockRules))
	}
	shapes, dims := operand.Typical{Rows: 3, Columns: 5}.Shapes(k.Args(), nil)
	e := kernelfile.Entry{Name: "kernel", Operands: map[string]string{}, Dim: dims}
	e.Args, e.Body = signature, body
	for i, arg := range k.Args() {
		if shapes[i] == nil {
			e.Operands[arg.Name] = strconv.Itoa(operand.TypicalSize)
		} else if arg.In {
			e.Operands[arg.Name] = operand.RandomText(cmp.Or(arg.Type, dtype.Float32), shapes[i])
		}
	}
	return sh.callEntries(e)
}

func (sh *shell) callFile(text string) error {
	path := filepath.Join(sh.dir, "kernels.toml")
	if err := writeFile(path, text); err != nil {
		return err
	}
	file, err := kernelfile.Load(path)
	if err != nil {
		return err
	}
	return sh.callEntries(file.Entries...)
}

func (sh *shell) callEntries(entries ...kernelfile.Entry) error {
	dev, err := elemwise.Open("auto", elemwise.WithCacheDir(sh.keptCache))
	if err != nil {
		return err
	}
	for _, e := range entries {
		job, problem := workload.Check(e)
		if problem == nil {
			problem = run(io.Discard, dev, job, nil, nil)
		}
		err = errors.Join(err, problem)
	}
	return errors.Join(err, dev.Close())
}

// TestDocsQuoteExamples keeps Go snippets true: the files that they quote are compiled and run.
func TestDocsQuoteExamples(t *testing.T) {
	var examples [][]string
	for _, path := range moduleFiles(t) {
		isExample := strings.HasPrefix(filepath.Base(path), "example") || strings.HasPrefix(path, "examples/")
		if isExample && filepath.Ext(path) == ".go" {
			examples = append(examples, codeLines(readModuleFile(t, path)))
		}
	}
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if b.tag != "go" {
				continue
			}
			quoted, most := codeLines(b.text), 0
			for _, lines := range examples {
				found := 0
				for _, line := range lines {
					if found < len(quoted) && line == quoted[found] {
						found++
					}
				}
				most = max(most, found)
			}
			if most < len(quoted) {
				t.Errorf("%s: no example goes on to this line:\n\t%s\n%s", b.at, quoted[most], blockRules)
			}
		}
	}
}

var goComment = regexp.MustCompile(`(^|\s)//( |nolint).*`)

func codeLines(source string) (lines []string) {
	for line := range strings.Lines(source) {
		lines = append(lines, strings.Join(strings.Fields(goComment.ReplaceAllString(line, "")), " "))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func TestDocsLinks(t *testing.T) {
	all := pages(t)
	anchors := map[string][]string{}
	for _, p := range all {
		anchors[p.path] = p.anchors
	}
	for _, p := range all {
		for _, link := range p.links {
			target, anchor, _ := strings.Cut(link.text, "#")
			path := filepath.Join(filepath.Dir(p.path), cmp.Or(target, filepath.Base(p.path)))
			if !strings.Contains(target, "://") && (!inModule(path) || anchor != "" && !slices.Contains(anchors[path], anchor)) {
				t.Errorf("%s: the link to %s leads nowhere", link.at, link.text)
			}
		}
	}
	readme := readModuleFile(t, "README.md")
	manual, err := filepath.Glob(moduleRoot + "/docs/*.md")
	fixture.NoError(t, err)
	for _, path := range manual {
		if link := "(docs/" + filepath.Base(path) + ")"; !strings.Contains(readme, link) {
			t.Errorf("the README's table of pages has no link to %s", link)
		}
	}
}
