package difftest_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// knownRefusals are the reasons for which gpuelem may decline a valid program.
var knownRefusals = regexp.MustCompile(strings.Join([]string{
	// It cannot keep two names in step, or has no memory for an array.
	`_ cannot be used here, since`,
	`_ comes from _, which has changed since`,
	`_ is a view of _, which has been assigned since`,
	`this reads elements of _ that the assignment has by then overwritten`,
	`_ has no memory to write to`,
	`output _ is never assigned`, // but through another name
	`cannot assign to input`,
	// Whatever reaches the expression fails in NumPy too.
	`of an empty array has no value`,
	`is out of range for axis`,
}, "|"))

// tally counts outcomes, so that the test cannot pass by comparing nothing.
type tally struct {
	mu                        sync.Mutex
	tried, agreed             [matrices + 1]int // programs, by family
	failures, refused         int
	answers, faults, variants int
	undecided, refusals       map[string]int // by reason
	unknown                   []outcome      // the first refusal for each reason that is not known
}

func newTally() *tally { return &tally{undecided: map[string]int{}, refusals: map[string]int{}} }

var quoted = regexp.MustCompile(`"[^"]*"`)

// add counts an outcome, and returns how many have been failures.
func (s *tally) add(o outcome) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tried[familyOf(o.seed)]++
	s.answers += o.answers
	s.faults += o.faults
	s.variants += o.variants
	for _, why := range o.undecided {
		s.undecided[why.Error()]++
	}
	switch {
	case o.failure != nil:
		s.failures++
	case o.refusal != nil:
		reason := quoted.ReplaceAllString(o.refusal.Message, "_")
		if s.refusals[reason] == 0 && !knownRefusals.MatchString(reason) {
			s.unknown = append(s.unknown, o)
		}
		s.refusals[reason]++
		s.refused++
	case o.answers > 0:
		s.agreed[familyOf(o.seed)]++
	}
	return s.failures
}

func total(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

func (s *tally) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "of %d programs, %d agreed, %d disagreed and %d were refused; the rest had only errors or undecided calls\n",
		total(s.tried[:]), total(s.agreed[:]), s.failures, s.refused)
	for f, tried := range s.tried {
		fmt.Fprintf(&text, "%6d of %d agreed: %s\n", s.agreed[f], tried, family(f))
	}
	fmt.Fprintf(&text, "%6d variants\n%6d calls gave the right values\n%6d calls rightly gave an error\n", s.variants, s.answers, s.faults)
	for _, why := range slices.Sorted(maps.Keys(s.undecided)) {
		fmt.Fprintf(&text, "%6d calls were undecided: %s\n", s.undecided[why], why)
	}
	for _, why := range slices.Sorted(maps.Keys(s.refusals)) {
		fmt.Fprintf(&text, "%6d programs were refused: %s\n", s.refusals[why], why)
	}
	return text.String()
}

func (s *tally) check(t *testing.T) {
	t.Helper()
	for _, o := range s.unknown {
		t.Errorf("seed %d is refused for no known reason:\n%s\n%v", o.seed, generate(o.seed), o.refusal)
	}
	tried := total(s.tried[:])
	if tried < 200 {
		return // the shares of so few are luck
	}
	if 100*s.refused > 15*tried {
		t.Errorf("%d of %d programs were refused, which is over 15%%", s.refused, tried)
	}
	for f, agreed := range s.agreed {
		if 3*agreed < 2*s.tried[f] {
			t.Errorf("%s: only %d of %d programs were compared and agreed", family(f), agreed, s.tried[f])
		}
	}
}
