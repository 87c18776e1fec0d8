package kernelfile

import (
	"bytes"

	"github.com/pelletier/go-toml/v2/unstable"
)

// lines says where a table is in its file, which the TOML decoder does not. A line
// is 0 where it is not known, as for an inline table.
type lines struct {
	table      int
	args, body text
}

// text is the place of a string.
type text struct {
	first    int
	verbatim bool // it has no escapes, so its lines are the file's
}

// of returns the file's line for one in the "signature" or the "body".
func (l lines) of(part string, line int) int {
	t := l.body
	if part == "signature" {
		t = l.args
	}
	if t.verbatim {
		return t.first + line - 1
	}
	return t.first
}

// findLines returns the lines of each [[kernel]] table of a well-formed file.
func findLines(data []byte) []lines {
	newline := []byte("\n")
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+bytes.Count(data[counted:offset], newline), offset
		return line
	}

	var tables []lines
	var p unstable.Parser
	for p.Reset(data); p.NextExpression(); {
		node := p.Expression()
		key := node.Key()
		key.Next()
		name := string(key.Node().Data)
		switch {
		case node.Kind == unstable.ArrayTable && key.IsLast():
			tables = append(tables, lines{table: lineAt(int(key.Node().Raw.Offset))})
		case node.Kind == unstable.KeyValue && len(tables) > 0 && (name == "args" || name == "body"):
			value := node.Value()
			start := bytes.Index(p.Raw(value.Raw), value.Data)
			t := text{lineAt(int(key.Node().Raw.Offset)) + bytes.Count(p.Raw(value.Raw)[:max(start, 0)], newline), start >= 0}
			if last := &tables[len(tables)-1]; name == "args" && last.args.first == 0 {
				last.args = t
			} else if name == "body" && last.body.first == 0 {
				last.body = t
			}
		}
	}
	return tables
}
