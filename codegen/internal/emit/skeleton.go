package emit

import (
	"fmt"
	"strings"
	"sync"
	"text/template"
)

// Skeleton is the CUDA C round a body. It defines two templates: "constants", which
// comes before the helpers, and "kernel", which comes after the body.
type Skeleton func() *template.Template

// NewSkeleton returns one that parses some texts when it is first needed. Besides the usual
// functions they have include, which is the template action with its result indented.
func NewSkeleton(texts ...string) Skeleton {
	return sync.OnceValue(func() *template.Template {
		t := template.New("skeleton")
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
		t.Funcs(template.FuncMap{"include": include})
		for _, text := range texts {
			template.Must(t.Parse(text))
		}
		return t
	})
}

func execute(t *template.Template, name string, data any) (string, error) {
	var text strings.Builder
	if err := t.ExecuteTemplate(&text, name, data); err != nil {
		return "", fmt.Errorf("rendering a kernel: %w", err)
	}
	return text.String(), nil
}
