package cudac

// parts is a set of a number's parts. A real number has both.
type parts uint8

const (
	realPart parts = 1 << iota
	imagPart
	whole = realPart | imagPart
)

// state has the parts that all the paths to a place have assigned, and those that any has.
type state struct{ must, may parts }

var (
	unreached = state{must: whole}
	assigned  = state{whole, whole}
)

func (s state) join(other state) state { return state{s.must & other.must, s.may | other.may} }

// flow follows one variable through some statements.
type flow struct {
	*reading
	tokens
	names []string // in scope: its own, and those of references to it

	now state
	// The states that jump: to the end, past the innermost loop or switch, to the next iteration, and to a case.
	returns, breaks, continues, cases state

	// A loop's read may be guarded against the first iteration, as in i == 0 ? v : y + v.
	// It is judged at the end of the outermost loop.
	inLoop      bool
	guarded     bool // an iteration may not get here
	hasContinue bool // a continue has been passed
	guardedRead *token
	setsAfresh  bool // some assignment does not depend on the old value

	firstRead    *token // where no path has assigned it
	mayReadFirst bool
}

// follow goes through the statements from i to the end of their block.
func (r *reading) follow(name string, list tokens, i int) *flow {
	f := &flow{reading: r, tokens: list, names: []string{name}, returns: unreached, cases: unreached}
	f.statements(i)
	f.now = f.now.join(f.returns)
	return f
}

// statements, like the methods for each kind of statement, returns the place after what it went through.
func (f *flow) statements(i int) int {
	for !f.is(i, "", "}") {
		i = f.statement(i)
	}
	return i + 1
}

func (f *flow) statement(i int) int {
	names, hasHeader := f.names, f.is(i+1, "(")
	switch word := f.text(i); {
	case word == "{":
		i = f.statements(i + 1)
	case word == "if" && (hasHeader || f.is(i+1, "constexpr") && f.is(i+2, "(")):
		i = f.ifStatement(i)
	case word == "switch" && hasHeader:
		i = f.switchStatement(i + 1)
	case (word == "for" || word == "while") && hasHeader, word == "do":
		i = f.loop(i)
	case word == "case", word == "default":
		f.now = f.now.join(f.cases)
		return f.after(f.find(i, ":"))
	default:
		return f.simpleStatement(i)
	}
	f.names = names
	return i
}

// after steps over a semicolon or a colon, which is missing at the end of a block.
func (f *flow) after(end int) int {
	if f.is(end, "", "}") {
		return end
	}
	return end + 1
}

func (f *flow) simpleStatement(i int) int {
	end := f.find(i, ";")
	f.expression(i, end)
	switch f.text(i) {
	case "return":
		f.returns, f.now = f.returns.join(f.now), unreached
	case "break":
		f.breaks, f.now = f.breaks.join(f.now), unreached
	case "continue":
		f.continues, f.now = f.continues.join(f.now), unreached
		f.hasContinue = true
	}
	return f.after(end)
}

// header goes through what is in the brackets of an if or a switch, and returns the closing one's place.
func (f *flow) header(open int) int {
	start := open + 1
	if end := f.find(start, ";"); f.is(end, ";") {
		f.expression(start, end)
		start = end + 1
	}
	f.uses(start, f.tokens[open].partner, false)
	return f.tokens[open].partner
}

func (f *flow) guardedStatement(i int) int {
	outer := f.guarded
	f.guarded = true
	i = f.statement(i)
	f.guarded = outer
	return i
}

func (f *flow) ifStatement(i int) int {
	open := f.find(i, "(")
	end := f.header(open)
	f.branch(f.is(i+1, "constexpr") || f.isConstant(open, end, ""), func() { i = f.statement(end + 1) }, func() {
		if f.is(i, "else") {
			i = f.statement(i + 1)
		}
	})
	return i
}

// branch goes through two arms, of which one runs.
func (f *flow) branch(isConstant bool, then, otherwise func()) {
	before, guarded := f.now, f.guarded
	f.guarded = true
	then()
	afterThen := f.now
	f.now = before
	otherwise()
	either := f.now.must | afterThen.must
	f.now, f.guarded = f.now.join(afterThen), guarded
	if isConstant {
		f.now.must = either // the other arm may never run
	}
}

func (f *flow) switchStatement(open int) int {
	block := f.header(open) + 1
	breaks, cases := f.breaks, f.cases
	f.breaks, f.cases = f.now, f.now
	f.now = unreached
	if f.is(block, "{") && f.is(f.find(block+1, "default"), "default") {
		f.breaks = unreached
	}
	end := f.guardedStatement(block)
	f.now = f.now.join(f.breaks)
	f.breaks, f.cases = breaks, cases
	return end
}

func (f *flow) loop(i int) int {
	outer := *f
	f.inLoop = true
	f.breaks, f.continues = unreached, unreached
	if !outer.inLoop {
		f.guarded, f.hasContinue = false, false
		f.guardedRead, f.setsAfresh = nil, false
	}
	if f.is(i, "do") {
		while := f.iteration(i + 1)
		i = f.simpleStatement(while)
		f.endUnlessAlways(while + 2)
	} else {
		i = f.testedLoop(i+1, outer.inLoop)
	}
	f.now = f.now.join(f.breaks)
	f.inLoop, f.guarded = outer.inLoop, outer.guarded
	f.breaks, f.continues = outer.breaks, outer.continues
	switch {
	case f.inLoop || f.guardedRead == nil:
	case f.setsAfresh:
		f.now = assigned
	default:
		f.readsFirst(f.guardedRead)
	}
	f.setsAfresh = f.setsAfresh || outer.setsAfresh
	return i
}

func (f *flow) iteration(i int) int {
	i = f.statement(i)
	f.now = f.now.join(f.continues)
	return i
}

// testedLoop goes through a for or a while, from its opening bracket.
func (f *flow) testedLoop(open int, isNested bool) int {
	end := f.tokens[open].partner
	cond, condEnd := open+1, end
	var counter string
	if f.is(open-1, "for") {
		initEnd := f.find(open+1, ";")
		f.expression(open+1, initEnd)
		cond, counter = min(initEnd+1, end), f.text(f.find(open+1, "=", ";")-1)
		condEnd = f.find(cond, ";")
	}
	f.uses(cond, condEnd, false)
	if !f.isConstant(cond, condEnd, counter) {
		f.breaks, f.guarded = f.now, f.guarded || isNested // it may run no iterations
	}
	next := f.iteration(end + 1)
	f.expression(min(condEnd+1, end), end)
	f.endUnlessAlways(cond)
	return next
}

// endUnlessAlways leaves a loop by its condition, unless that is always true.
func (f *flow) endUnlessAlways(cond int) {
	if f.is(cond, ";") || f.is(cond, "true", "1") && f.is(cond+1, ";", ")") {
		f.now = unreached
	}
}

// isConstant reports whether a condition has no variable but a loop's counter.
func (f *flow) isConstant(start, end int, counter string) bool {
	for i := start; i < end; i++ {
		switch word := f.text(i); {
		case word == "sizeof" && f.is(i+1, "("):
			i = f.tokens[i+1].partner
		case f.isName(i) && word != counter && !f.constants[word]:
			return false
		}
	}
	return true
}

func (f *flow) read(at *token, read parts, guarded bool) {
	switch {
	case read&^f.now.must == 0:
	case read&^f.now.may == 0 && f.inLoop:
		f.now = assigned // as after if (i == 0) y = 0;
	case read&^f.now.may == 0:
		f.mayReadFirst = true
	case !f.inLoop || !guarded && !f.guarded && !f.hasContinue:
		f.readsFirst(at)
	case f.guardedRead == nil:
		f.guardedRead = at
	}
}

func (f *flow) readsFirst(at *token) {
	if f.firstRead == nil {
		f.firstRead = at
	}
}

func (f *flow) write(written parts) { f.now = state{f.now.must | written, f.now.may | written} }
