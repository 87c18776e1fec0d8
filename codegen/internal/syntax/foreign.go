package syntax

import (
	"regexp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/hints"
)

// This file has the mistakes that a dot or :: shows: another library's module, field or method.

// refuseModule is called at a dot.
func (p *parser) refuseModule() {
	module, member := p.prev, p.peek().text
	isMember := slices.Contains(fields, member) || slices.Contains(methods, member) || slices.Contains(arrayFields, member)
	if !hints.IsModule(module.text) && (isMember || !hints.MayBeModule(module.text)) {
		return
	}
	for p.is(".") && p.peek().kind == nameToken {
		p.advance()
		p.advance()
	}
	at := module.To(p.prev.Span)
	panic(Problemf(at, "there is no module %q in a kernel", module.text).
		Hintf("%s", hints.ForModule(p.text, at.Start, at.End)))
}

var qualified = regexp.MustCompile(`^(?:cuda::)?(?:std|thrust)(?:::[A-Za-z_]\w*)+`)

// refuseNamespace is called at a colon.
func (p *parser) refuseNamespace() {
	if name := qualified.FindString(p.text[p.prev.Start:]); name != "" {
		at := Span{p.prev.Start, p.prev.Start + len(name)}
		panic(Problemf(at, "there is no namespace %q in a kernel", p.prev.text).
			Hintf("%s", hints.ForNamespace(p.text, at.Start, at.End)))
	}
}

// inPlaceMethods has the function to call for each.
var inPlaceMethods = map[string]string{"sort": "sort(x)", "partition": "partition(x, k)"}

// unknownMember explains a member of the value that begins at start.
func (p *parser) unknownMember(start Span, dot, member token) Problem {
	problem := Problemf(dot.Span, "this value has no such field or method")
	switch {
	case member.kind != nameToken:
		return problem
	case inPlaceMethods[member.text] != "":
		return problem.Hintf("NumPy's method works in place; write y = %s", inPlaceMethods[member.text])
	case slices.Contains(arrayFields, member.text):
		return problem.Hintf("only an array has %s: "+
			`give the argument a core dimension in the signature, as in "a[n] -> out"`, member.text)
	}
	members := slices.Concat(fields, methods, arrayFields)
	return problem.Hintf("%s", hints.ForMember(p.text, start.Start, dot.Start, member.End, members))
}
