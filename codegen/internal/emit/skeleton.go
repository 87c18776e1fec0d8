package emit

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"text/template"
)

// Skeleton is the CUDA C round a body. It defines two templates: "constants", which
// comes before the helpers, and "kernel", which comes after the body.
type Skeleton func() *template.Template

// NewSkeleton returns the one that some files define. They are read when it is first needed. Besides
// the usual functions they have include, which is the template action with its result indented.
func NewSkeleton(files fs.FS, names ...string) Skeleton {
	return Skeleton(func() *template.Template { return template.New("skeleton") }).With(files, names...)
}

// With returns a skeleton that has the definitions of s, and those of some more files.
func (s Skeleton) With(files fs.FS, names ...string) Skeleton {
	return sync.OnceValue(func() *template.Template {
		t := template.Must(s().Clone())
		include := func(name string, data any, indent int) (string, error) {
			text, err := execute(t, name, data)
			lines := strings.Split(text, "\n")
			for i, line := range lines {
				if line != "" && line[0] != '#' {
					lines[i] = strings.Repeat(" ", indent) + line
				}
			}
			return strings.Join(lines, "\n"), err
		}
		return template.Must(t.Funcs(template.FuncMap{"include": include}).ParseFS(files, names...))
	})
}

func execute(t *template.Template, name string, data any) (string, error) {
	var text strings.Builder
	if err := t.ExecuteTemplate(&text, name, data); err != nil {
		return "", fmt.Errorf("rendering a kernel: %w", err)
	}
	return text.String(), nil
}
