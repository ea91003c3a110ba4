package main

import "fmt"

// A reference is one answer of the lookup tool.
type reference struct {
	place
	Status string `json:"status"`
}

// A score counts lines, in the files that the compiler checked.
type score struct {
	judged                         map[string]bool
	unresolved                     map[mention]bool
	wanted, found, bound, unjudged int
	missed, wrong                  []string
}

func newScore(known truth) *score {
	s := &score{judged: map[string]bool{}, unresolved: map[mention]bool{}}
	for _, name := range known.Unresolved {
		s.unresolved[name] = true
	}
	for _, file := range known.Files {
		s.judged[file] = true
	}
	return s
}

func (s *score) add(f *function, answers []reference) {
	isTrue, isBound := map[place]bool{}, map[place]bool{}
	for _, answer := range answers {
		isBound[answer.place] = isBound[answer.place] || answer.Status != "inferred"
	}
	for _, at := range f.References {
		if isTrue[at] {
			continue
		}
		isTrue[at] = true
		s.wanted++
		if bound, found := isBound[at]; !found {
			s.missed = append(s.missed, fmt.Sprintf("missed: %s of %s at %s", f.Name, f.place, at))
		} else if s.found++; bound {
			s.bound++
		}
	}
	for _, answer := range answers {
		switch {
		case !isBound[answer.place] || isTrue[answer.place]:
		case !s.judged[answer.Path] || s.unresolved[mention{answer.place, f.Name}]:
			s.unjudged++
		default:
			s.wrong = append(s.wrong, fmt.Sprintf("wrong: %s of %s at %s", f.Name, f.place, answer.place))
		}
		delete(isBound, answer.place)
	}
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}

func (s *score) recall() float64      { return share(s.found, s.wanted) }
func (s *score) boundRecall() float64 { return share(s.bound, s.wanted) }
func (s *score) precision() float64   { return share(s.bound, s.bound+len(s.wrong)) }
