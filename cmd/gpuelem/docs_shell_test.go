package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// notRun are the programs that need a toolchain, a network, Python's libraries or a GPU.
var notRun = []string{
	"go", "git", "cd", "export", "source", "python3", "nvcc", "conda", "micromamba", "compute-sanitizer",
	".ci/run", ".ci/build-tests", ".ci/run-tests",
}

// standIn is the kernel file that a page has, until it shows its own, and the one that a program of notRun writes.
const standIn = `[[kernel]]
name = "k"
body = "out = -a"
operands = { a = "float32[4]" }
`

// shell runs one page's commands. The test binary is on the path as gpuelem.
type shell struct {
	dir        string
	keptCache  string
	blockCache string // starts empty, for the commands that would show or change what a cache holds
}

func newShell(t *testing.T) *shell {
	t.Helper()
	sh := &shell{dir: t.TempDir(), keptCache: devicetest.CacheDir(t), blockCache: t.TempDir()}
	fixture.NoError(t, os.CopyFS(filepath.Join(sh.dir, "testdata"), os.DirFS(moduleRoot+"/testdata")))
	fixture.NoError(t, writeFile(filepath.Join(sh.dir, "kernels.toml"), standIn))
	for _, name := range []string{"a.npy", "b.npy", "x.npy"} {
		fixture.NoError(t, writeFile(filepath.Join(sh.dir, name), readModuleFile(t, "elemwise/npy/testdata/float32.npy")))
	}
	return sh
}

func writeFile(path, text string) error { return os.WriteFile(path, []byte(text), 0o600) }

func (sh *shell) runBlock(t *testing.T, b excerpt) {
	t.Helper()
	sh.blockCache = t.TempDir() // what earlier blocks left there depends on the device, and would show in warm's counts
	text := strings.ReplaceAll(b.text, "\\\n", "")
	if rest, ok := strings.CutPrefix(text, "$ "); ok {
		for step := range strings.SplitSeq(rest, "\n$ ") {
			command, output, _ := strings.Cut(step, "\n")
			sh.run(t, b, command, &output)
		}
		return
	}
	folder := "."
	for line := range strings.Lines(text) {
		if program, words := split(line); program == "cd" {
			folder = filepath.Join(folder, words[0])
		} else if slices.Contains(notRun, program) {
			blame(t, b, checkPaths(folder, words))
		}
		sh.run(t, b, line, nil)
	}
}

// split returns a command's program and its words, less any settings before it and any comment after.
func split(command string) (program string, words []string) {
	command, _, _ = strings.Cut(" "+command, " # ")
	words = strings.Fields(fromCheckout.Replace(settings.ReplaceAllString(command, "")))
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

var (
	settings     = regexp.MustCompile(`^( +[A-Z_]+=("[^"]*"|\$\(.*?\)|\S*))+`)
	fromCheckout = strings.NewReplacer("go run ./cmd/gpuelem", "gpuelem", "go tool gpuelem", "gpuelem")
	needsNVRTC   = regexp.MustCompile(`--arch|--emit (ptx|cubin)|\.bundle`)
	onlyRuns     = regexp.MustCompile(`^(gpuelem|go run \./cmd/gpuelem) run `)
	hasNVRTC     = sync.OnceValues(func() (bool, error) { return condition("nvrtc") })
)

// run runs a command, which must succeed unless want shows its error.
func (sh *shell) run(t *testing.T, e excerpt, command string, want *string) {
	t.Helper()
	program, words := split(command)
	switch {
	case program == "":
		return
	case slices.Contains(notRun, program):
		if i := slices.Index(words, ">"); i >= 0 && filepath.Ext(words[i+1]) == ".toml" {
			fixture.NoError(t, writeFile(filepath.Join(sh.dir, words[i+1]), standIn))
		}
		return
	case program != "gpuelem":
		t.Errorf("%s: no rule for the command %q.\n%s", e.at, strings.TrimSpace(command), blockRules)
		return
	}
	if found, err := hasNVRTC(); needsNVRTC.MatchString(command) && (!found || err != nil) {
		t.Run(e.at, func(t *testing.T) { fixture.NoError(t, err); t.Skip("needs NVRTC") })
		return
	}

	if testing.Short() && needsNVRTC.MatchString(command) {
		t.Run(e.at, func(t *testing.T) { t.Skip("-short leaves out the commands that compile for GPUs") })
		return
	}

	cacheDir := sh.blockCache
	if onlyRuns.MatchString(command) && !strings.Contains(command, " -v") {
		cacheDir = sh.keptCache
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", fromCheckout.Replace(command))
	// A binary with the race detector would otherwise sleep for a second as it exits.
	cmd.Dir, cmd.Env = sh.dir, append(os.Environ(), "GPUELEM_CACHE_DIR="+cacheDir, "GORACE=atexit_sleep_ms=0")
	if len(words) > 0 && words[0] == "bench" {
		// It checks all its flags and files, and then finds no device to spend minutes on.
		cmd.Env, want = append(cmd.Env, "GPUELEM_DEVICE=none"), new(`gpuelem: unknown device "none"...`)
	}
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	got := stdout.String()
	if err != nil {
		got = strings.ReplaceAll(stderr.String(), "gpuelem: "+noGPU+"\n", "")
	}
	switch {
	case want != nil && !shows(*want, got):
		t.Errorf("%s: %s\nprints:\n%s\nbut the page shows:\n%s", e.at, command, got, *want)
	case err != nil && (want == nil || !strings.HasPrefix(*want, "gpuelem: ")):
		t.Errorf("%s: %s\n%v: %s", e.at, command, err, got)
	}
}

func shows(want, got string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
	return regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(strings.TrimSpace(got))
}

var modulePath = regexp.MustCompile(`^(\./[a-z]+/|\./(cache|codegen|docs|dtype|elemwise|nvrtc)$|testdata/.*\.(py|cu|toml)$)`)

// checkPaths looks for the files and packages that a command names, and for the tests that it picks.
func checkPaths(folder string, words []string) error {
	pkg := folder
	for i, word := range words {
		switch {
		case modulePath.MatchString(word) && !inModule(filepath.Join(folder, strings.TrimSuffix(word, "/..."))):
			return fmt.Errorf("there is no %s", word)
		case modulePath.MatchString(word):
			pkg = filepath.Join(folder, word)
		case i > 0 && slices.Contains([]string{"-run", "-bench", "-fuzz"}, words[i-1]) && word != "'^$'":
			for name := range strings.SplitSeq(strings.Trim(word, "'"), "|") {
				if name, _, _ = strings.Cut(name, "/"); !hasTest(pkg, name) {
					return fmt.Errorf("%s has no test that matches %s", pkg, name)
				}
			}
		}
	}
	return nil
}

var testName = regexp.MustCompile(`(?m)^func ((?:Test|Benchmark|Fuzz|Example)\w*)`)

func hasTest(pkg, pattern string) bool {
	paths, _ := filepath.Glob(filepath.Join(moduleRoot, pkg, "*_test.go"))
	for _, path := range paths {
		source, _ := os.ReadFile(path)
		for _, m := range testName.FindAllSubmatch(source, -1) {
			if matches, _ := regexp.Match(pattern, m[1]); matches {
				return true
			}
		}
	}
	return false
}

var flagName = regexp.MustCompile(`[ \[](--?[a-z][a-z-]*)`)

// checkUsage looks for a form's subcommand and flags in the command's help.
func checkUsage(form string) error {
	_, words := split(form)
	if len(words) == 0 || strings.HasPrefix(words[0], "-") {
		words = []string{"--help"}
	}
	help, err := exec.Command("gpuelem", words[0], "--help").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %s", form, help)
	}
	for _, m := range flagName.FindAllStringSubmatch(form, -1) {
		if !regexp.MustCompile(`(?m)^ +(-\w, )?` + m[1] + `[ ,]`).Match(help) {
			return fmt.Errorf("gpuelem %s has no flag %s", words[0], m[1])
		}
	}
	return nil
}
