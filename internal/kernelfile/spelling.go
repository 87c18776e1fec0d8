package kernelfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// checkSpellings refuses keys that differ only in case, such as [[kernel]] and [[Kernel]]. TOML
// takes them for two, but its decoder puts both in one field, and keeps only the later.
func checkSpellings(text []byte) error {
	var file map[string]any
	if err := toml.Unmarshal(text, &file); err != nil {
		return err
	}
	tables := []map[string]any{file}
	for _, value := range file {
		list, _ := value.([]any)
		for _, item := range list {
			table, _ := item.(map[string]any)
			tables = append(tables, table)
		}
	}
	for _, table := range tables {
		spelt := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			lower := strings.ToLower(key)
			if other, ok := spelt[lower]; ok {
				return fmt.Errorf("the keys %s and %s are one: write %s", other, key, lower)
			}
			spelt[lower] = key
		}
	}
	return nil
}
