package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	newlineToken
	nameToken
	numberToken
	stringToken
	symbolToken // an operator, a bracket or a keyword
)

type token struct {
	Span
	kind   tokenKind
	levels uint16 // see levelsOf
	text   string
}

// symbols has the longer ones first, so that the first match is the right one.
var symbols = strings.Fields(`... **= //= <<= >>= ** // << >> <= >= == != && || := += -= *= /= %= &= |= ^= ->
	+ - * / % & | ^ ~ ! < > = ? : ; , . @ ( ) [ ] { }`)

var symbolsFrom = func() (byFirst [256][]string) {
	for _, s := range symbols {
		byFirst[s[0]] = append(byFirst[s[0]], s)
	}
	return byFirst
}()

var keywords = []string{"if", "else", "for", "break", "continue", "assert", "and", "or", "not"}

// lexer cuts a text into tokens, one at a time.
type lexer struct {
	text     string
	at       int
	brackets int // how many ( and [ are open
	last     token
}

func (l *lexer) next() token {
	l.last = l.scan()
	if l.last.kind == symbolToken {
		l.last.levels = levelsOf[l.last.text]
	}
	return l.last
}

func (l *lexer) scan() token {
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '\n' && l.lineCanEnd():
			return l.take(newlineToken, 1)
		case unicode.IsSpace(r):
			l.at += size
		case r == '#':
			l.at += prefixLen(rest, func(r rune) bool { return r != '\n' })
		case strings.HasPrefix(rest, "\\\n"):
			l.at += 2
		case r == '_' || unicode.IsLetter(r):
			return l.word(rest)
		case isDigit(rest, 0) || r == '.' && isDigit(rest, 1):
			return l.take(numberToken, numberLen(rest))
		case r == '"' || r == '\'':
			return l.quoted(rest)
		default:
			return l.symbol(rest)
		}
	}
	// The end is placed after the last token, where something is missing.
	end := l.last.End
	if l.last.kind == newlineToken {
		end--
	}
	return token{Span: Span{end, end}}
}

// lineCanEnd is false inside brackets and after an operator.
func (l *lexer) lineCanEnd() bool {
	if l.last.kind == symbolToken {
		return l.brackets == 0 && slices.Contains([]string{")", "]", "}", "++", "--", "break", "continue"}, l.last.text)
	}
	return l.brackets == 0 && slices.Contains([]tokenKind{nameToken, numberToken, stringToken}, l.last.kind)
}

func (l *lexer) take(kind tokenKind, size int) token {
	l.at += size
	return token{Span: Span{l.at - size, l.at}, kind: kind, text: l.text[l.at-size : l.at]}
}

func (l *lexer) word(rest string) token {
	t := l.take(nameToken, prefixLen(rest, isWordRune))
	if slices.Contains(keywords, t.text) {
		t.kind = symbolToken
	}
	return t
}

// quoted takes a word and its quotes. It has no escapes, and ends on the line where it starts.
func (l *lexer) quoted(rest string) token {
	quote := rest[:1]
	end := 1 + strings.IndexAny(rest[1:], quote+"\n")
	if end == 0 || rest[end] == '\n' {
		panic(Problemf(Span{l.at, l.at + 1}, "this quote is never closed"))
	}
	return l.take(stringToken, end+1)
}

func (l *lexer) symbol(rest string) token {
	// a--b is a subtraction, as in Python, so these count only where a statement ends.
	if strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--") {
		after := strings.TrimLeft(rest[2:], " \t")
		if after == "" || strings.ContainsAny(after[:1], "\n;{}#") {
			return l.take(symbolToken, 2)
		}
	}
	for _, s := range symbolsFrom[rest[0]] {
		if !strings.HasPrefix(rest, s) {
			continue
		}
		switch s {
		case "(", "[":
			l.brackets++
		case ")", "]":
			l.brackets--
		}
		return l.take(symbolToken, len(s))
	}
	r, size := utf8.DecodeRuneInString(rest)
	panic(Problemf(Span{l.at, l.at + size}, "unexpected character %q", r).Hintf("%s", characterHints[r]))
}

var characterHints = map[rune]string{
	'−': "write - for minus", '–': "write - for minus", '×': "write * to multiply", '·': "write * to multiply",
	'÷': "write / to divide", '²': "write **2", '≤': "write <=", '≥': "write >=", '≠': "write !=", '→': "write ->",
	utf8.RuneError: "the text must be UTF-8",
}

// numberLen measures anything that starts like a number; the parser judges it.
func numberLen(s string) int {
	n := 0
	for {
		n += prefixLen(s[n:], func(r rune) bool { return r == '.' || isWordRune(r) })
		isHex := strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X")
		if isHex || !strings.ContainsAny(s[n-1:n], "eE") || !isDigit(s, n+1) || s[n] != '+' && s[n] != '-' {
			return n
		}
		n++
	}
}

func prefixLen(s string, keep func(rune) bool) int {
	return len(s) - len(strings.TrimLeftFunc(s, keep))
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }
