package main

import "testing"

func TestLinesThatFollowOneAnotherAreJoined(t *testing.T) {
	for want, lines := range map[string][]int{
		"line 4":          {4},
		"lines 1-2":       {1, 2},
		"lines 1-3 5 7-8": {1, 2, 3, 5, 7, 8},
	} {
		if got := formatLines(lines); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
