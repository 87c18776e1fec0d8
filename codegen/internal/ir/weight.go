package ir

// WeightOf returns what [Program.Weight] is for a body: how many operations it has.
func WeightOf(body *Block) (weight int) {
	Inspect(body, func(x Expr) bool {
		switch x.(type) {
		case *Apply, *Exact, *Fetch, *Load:
			weight++
		}
		return true
	})
	Walk(body, func(s Stmt) bool {
		if _, isFeed := s.(*Feed); isFeed {
			weight++
		}
		return true
	})
	return weight
}
