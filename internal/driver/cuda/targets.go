package cuda

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// portableArchs are the architectures whose code also runs on later GPUs, newest
// first. Those of Tegra chips are not among them.
var portableArchs = []int{121, 120, 103, 100, 90, 89, 86, 80, 75, oldestArch}

// oldestArch is Volta, the first with __nanosleep, in which a scan's blocks wait for each other.
const oldestArch = 70

// CheckArch refuses an architecture that is too old. 90 stands for sm_90.
func CheckArch(arch int) error {
	if arch < oldestArch {
		return fmt.Errorf("%s is too old: gpuelem needs %s (Volta) or later", cubinTarget(arch), cubinTarget(oldestArch))
	}
	return nil
}

// targetsFor lists what a GPU can load, best first: a cubin of its own major
// version up to its own minor, or the PTX of any architecture up to its own.
func targetsFor(arch int) []string {
	archs := []int{arch}
	if base := arch / 10 * 10; base != arch && !slices.Contains(portableArchs, base) {
		archs = append(archs, base) // a GPU that is newer than the list
	}
	for _, a := range portableArchs {
		if a < arch {
			archs = append(archs, a)
		}
	}
	var cubins, ptx []string
	for _, a := range archs {
		if a/10 == arch/10 {
			cubins = append(cubins, cubinTarget(a))
		}
		ptx = append(ptx, ptxTarget(a))
	}
	return append(cubins, ptx...)
}

func cubinTarget(arch int) string { return fmt.Sprintf("sm_%d", arch) }

func ptxTarget(arch int) string { return fmt.Sprintf("compute_%d", arch) }

var targetName = regexp.MustCompile(`^(?:sm|compute)_([1-9]\d{1,2})$`)

// archOf returns 90 for "sm_90" or "compute_90", and 0 for a name that is no GPU's.
func archOf(target string) (arch int) {
	if m := targetName.FindStringSubmatch(target); m != nil {
		arch, _ = strconv.Atoi(m[1])
	}
	return arch
}

// IsTooOld reports whether a target is for a GPU that [Open] refuses.
func IsTooOld(target string) bool {
	arch := archOf(target)
	return arch != 0 && arch < oldestArch
}

// ParseTargets checks names such as "sm_90", and returns them sorted and without
// repeats. With forLaterGPUs it adds, unless there is some PTX among them, the PTX
// that every GPU from the oldest of them on can load.
func ParseTargets(names []string, forLaterGPUs bool) ([]string, error) {
	archs, hasPTX := map[string]int{}, false
	for _, name := range names {
		archs[name] = archOf(name)
		if archs[name] == 0 {
			return nil, fmt.Errorf("unknown architecture %.40q: write one such as sm_90, or compute_90 for PTX, or cpu", name)
		}
		if err := CheckArch(archs[name]); err != nil {
			return nil, err
		}
		hasPTX = hasPTX || name == ptxTarget(archs[name])
	}
	targets := slices.SortedFunc(maps.Keys(archs), func(a, b string) int {
		return cmp.Or(archs[a]-archs[b], cmp.Compare(b, a))
	})
	if forLaterGPUs && !hasPTX && len(targets) > 0 {
		oldest := archs[targets[0]]
		i := slices.IndexFunc(portableArchs, func(arch int) bool { return arch <= oldest })
		return ParseTargets(append(targets, ptxTarget(portableArchs[i])), false)
	}
	return targets, nil
}
