package kernelfile

import (
	"bytes"

	"github.com/pelletier/go-toml/v2/unstable"
)

// lines says where a table is in its file, which the TOML decoder does not. A line
// is 0 where it is not known, as for an inline table.
type lines struct {
	table int
	texts map[string]text // by the Part of an error about each
}

// text is the place of a string.
type text struct {
	first    int
	verbatim bool // it has no escapes, so its lines are the file's
}

// of returns the file's line for one in the "signature", the "body" or the "preamble".
func (l lines) of(part string, line int) int {
	t := l.texts[part]
	if t.verbatim {
		return t.first + line - 1
	}
	return t.first
}

var partOfKey = map[string]string{"args": "signature", "body": "body", "preamble": "preamble"}

// findLines returns the lines of what comes before the tables of a well-formed file, and of each [[kernel]] table.
func findLines(data []byte) (top lines, kernels []lines) {
	newline := []byte("\n")
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+bytes.Count(data[counted:offset], newline), offset
		return line
	}

	tables := []lines{{texts: map[string]text{}}}
	var p unstable.Parser
	for p.Reset(data); p.NextExpression(); {
		node := p.Expression()
		key := node.Key()
		key.Next()
		part := partOfKey[string(key.Node().Data)]
		switch {
		case node.Kind == unstable.ArrayTable && key.IsLast():
			tables = append(tables, lines{lineAt(int(key.Node().Raw.Offset)), map[string]text{}})
		case node.Kind == unstable.KeyValue && part != "":
			value := node.Value()
			start := bytes.Index(p.Raw(value.Raw), value.Data)
			t := text{lineAt(int(key.Node().Raw.Offset)) + bytes.Count(p.Raw(value.Raw)[:max(start, 0)], newline), start >= 0}
			if texts := tables[len(tables)-1].texts; texts[part].first == 0 {
				texts[part] = t
			}
		}
	}
	return tables[0], tables[1:]
}
