package plan

import (
	"os"
	"strconv"
	"strings"
)

var knobs = func() map[string]int {
	m := map[string]int{}
	for _, item := range strings.Split(os.Getenv("GE_X"), ",") {
		name, value, _ := strings.Cut(item, "=")
		m[name], _ = strconv.Atoi(value)
	}
	return m
}()

func knob(name string, usual int) int {
	if v, ok := knobs[name]; ok {
		return v
	}
	return usual
}
