package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Config says which NVRTC to load. Its zero value takes the first that is found.
type Config struct {
	// Path is the library's file, a folder or installation prefix that holds it, or
	// "off" for none. If it is empty, $GPUELEM_NVRTC stands in for it.
	Path string
	// MaxMajor is the newest major version of CUDA that the driver supports. A later
	// NVRTC is passed over, as the driver could not load its code. 0 means any.
	MaxMajor int
	// Archs are the GPUs to compile for, where 90 stands for sm_90. An NVRTC that has dropped
	// one is passed over, and one that is too old to make its cubins is the last choice.
	Archs []int
}

// advisedMajor returns the release to install, or 0 for the newest.
func (c Config) advisedMajor() int {
	const oldestArchOf13 = 75
	if len(c.Archs) > 0 && slices.Min(c.Archs) < oldestArchOf13 {
		return 12
	}
	return c.MaxMajor
}

// Open loads NVRTC, or returns a [*NotFoundError]. If the configuration names a
// path, it looks nowhere else. Otherwise it takes the first usable library from
// $CUDA_HOME, $CUDA_PATH, $CONDA_PREFIX, the loader's path, /usr/local/cuda,
// /usr/local/cuda-* and /opt/cuda, trying newer versions first within each.
// On any system but Linux, the error matches [errors.ErrUnsupported] instead.
func Open(config Config) (*Library, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w: gpuelem loads NVRTC only on Linux, and this is %s", errors.ErrUnsupported, runtime.GOOS)
	}
	switch setting := cmp.Or(config.Path, os.Getenv("GPUELEM_NVRTC")); setting {
	case "off":
		return nil, &NotFoundError{}
	case "":
		return search(usualPlaces(config.MaxMajor), config)
	default:
		return search([]place{onDisk("the NVRTC setting", setting)}, config)
	}
}

// NotFoundError reports that there is no usable NVRTC.
type NotFoundError struct {
	// Tried has a line for each place or file, which says why it did not serve. It
	// is empty if NVRTC is turned off.
	Tried []string

	advisedMajor int
}

func (e *NotFoundError) Error() string {
	if len(e.Tried) == 0 {
		return `NVRTC is turned off, so nothing can be compiled: its setting (GPUELEM_NVRTC) is "off"`
	}
	install := "conda install -c conda-forge cuda-nvrtc"
	if e.advisedMajor > 0 {
		install += fmt.Sprintf(" cuda-version=%d", e.advisedMajor)
	}
	return fmt.Sprintf("found no usable NVRTC, the library that compiles CUDA kernels:\n  %s\n"+
		"install it with `%s`, or set GPUELEM_NVRTC to its path", strings.Join(e.Tried, "\n  "), install)
}

// place is somewhere to look.
type place struct {
	label      string
	candidates []string // for dlopen, best first
	ifEmpty    string   // what to report if there are none
}

func search(places []place, config Config) (*Library, error) {
	notFound := &NotFoundError{advisedMajor: config.advisedMajor()}
	var lastChoice *Library
	for _, p := range places {
		if len(p.candidates) == 0 {
			notFound.Tried = append(notFound.Tried, p.label+": "+p.ifEmpty)
		}
		for _, name := range p.candidates {
			switch l, err := load(name, config); {
			case err != nil:
				notFound.Tried = append(notFound.Tried, p.label+": "+err.Error())
			case l.hasCubinsFor(config.Archs):
				return l, nil
			case lastChoice == nil:
				lastChoice = l
			}
		}
	}
	if lastChoice != nil {
		return lastChoice, nil
	}
	return nil, notFound
}

func usualPlaces(maxMajor int) []place {
	var places []place
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"} {
		if prefix := os.Getenv(variable); prefix != "" {
			places = append(places, onDisk(variable, prefix))
		} else {
			places = append(places, place{label: variable, ifEmpty: "not set"})
		}
	}
	places = append(places, onLoaderPath(maxMajor))
	toolkits := slices.Concat([]string{"/usr/local/cuda"}, newestFirst("/usr/local", "cuda-*"), []string{"/opt/cuda"})
	for _, prefix := range toolkits {
		places = append(places, onDisk("the toolkit's folder", prefix))
	}
	return places
}

// onLoaderPath guesses at names, as the loader cannot be asked for a list.
func onLoaderPath(maxMajor int) place {
	const newestKnownMajor = 13
	p := place{label: "the loader's path"}
	for major := max(maxMajor, newestKnownMajor); major >= oldestMajor; major-- {
		p.candidates = append(p.candidates, fmt.Sprintf("libnvrtc.so.%d", major))
	}
	p.candidates = append(p.candidates, "libnvrtc.so")
	return p
}

// onDisk lists the libraries at a path: a file, a folder or an installation prefix.
func onDisk(label, path string) place {
	// The loader would take a bare file name as one to search for.
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return place{label: label, ifEmpty: path + " does not exist"}
	case err != nil:
		return place{label: label, ifEmpty: err.Error()}
	case !info.IsDir():
		return place{label: label, candidates: []string{path}}
	}
	p := place{label: label, ifEmpty: "no libnvrtc.so in " + path + ", or in its lib64 or lib"}
	seen := make(map[string]bool)
	for _, dir := range []string{".", "lib64", "lib"} {
		for _, file := range newestFirst(filepath.Join(path, dir), "libnvrtc.so*") {
			if target := followLinks(file); !seen[target] {
				seen[target] = true
				p.candidates = append(p.candidates, file)
			}
		}
	}
	return p
}

// newestFirst lists the paths in dir that match pattern, by the versions in their names.
func newestFirst(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // fails only for a malformed pattern
	slices.SortStableFunc(names, func(a, b string) int { return slices.Compare(numbers(b), numbers(a)) })
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

var digits = regexp.MustCompile(`\d+`)

func numbers(name string) []int {
	var all []int
	for _, text := range digits.FindAllString(name, -1) {
		n, _ := strconv.Atoi(text) // saturates, which keeps the order
		all = append(all, n)
	}
	return all
}
