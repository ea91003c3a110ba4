package snapshot

import (
	"math"
	"slices"
	"strings"
	"sync"
)

const (
	damping    = 0.7
	iterations = 10
	// withinFolder discounts ties between neighbours, or a large package would rank for its own bustle.
	withinFolder = 0.3
	// withoutCall discounts a tie that is only a type or an import.
	withoutCall = 0.5
	// clientVote is the say of a test or an example: what they use is what the project offers.
	clientVote = 0.4
	// keptBack makes a file with few ties pass on less, so that a lone import does not inherit its whole standing.
	keptBack = 2
)

// Weight is how much a file of this role counts beside source, which has 1.
func (r Role) Weight() float64 {
	switch r {
	case RoleSource:
		return 1
	case RoleTest, RoleExample, RoleTooling, RoleConfig, RoleGenerated:
		return 0.1
	default:
		return 0.02
	}
}

// Centrality scores each file, indexed like Files, between 0 and 1. A file is central if central
// files rest on it, it draws on others itself, and it has substance and stands near the root.
// Callers that want source alone filter by role.
func (s *Snapshot) Centrality() []float64 { return s.centrality() }

// rank blends two random walks: along dependencies, which alone would favour small utilities, and
// against them, which alone would favour entry points.
func (s *Snapshot) rank() []float64 {
	votes, roles := make([]float64, len(s.Files)), make([]float64, len(s.Files))
	for i, file := range s.Files {
		if !file.Parsed {
			continue
		}
		votes[i], roles[i] = file.Role.Weight(), file.Role.Weight()
		if file.Role == RoleTest || file.Role == RoleExample {
			votes[i] = clientVote
		}
	}
	scores, using := s.walkBothWays(votes, roles)
	for i, file := range s.Files {
		if using[i] == 0 {
			scores[i] = 0
			continue
		}
		depth, calls := float64(1+strings.Count(file.Path, "/")), float64(10+file.CallCount)
		scores[i] = math.Exp(0.65*math.Log(scores[i]) + 0.35*math.Log(using[i]) + 0.15*math.Log(calls) - 0.5*math.Log(depth))
	}
	return normalised(scores)
}

// CentralityAround scores files by how near they are to some others: what those use, and what uses them.
func (s *Snapshot) CentralityAround(focus []*File) []float64 {
	start := make([]float64, len(s.Files))
	for _, file := range focus {
		start[file.Index] = 1
	}
	scores, using := s.walkBothWays(start, start)
	for i := range scores {
		scores[i] += using[i]
	}
	return normalised(scores)
}

func (s *Snapshot) walkBothWays(startDown, startUp []float64) (down, up []float64) {
	flows := s.flows()
	var walking sync.WaitGroup
	walking.Go(func() { up = walk(startUp, flows.up) })
	down = walk(startDown, flows.down)
	walking.Wait()
	return down, up
}

func normalised(scores []float64) []float64 {
	highest := math.SmallestNonzeroFloat64
	for _, score := range scores {
		highest = max(highest, score)
	}
	for i := range scores {
		scores[i] /= highest
	}
	return scores
}

// A flow is the share of its score that one file passes to another.
type flow struct {
	from, to int32
	share    float32
}

// flows run along dependencies, and against them.
type flows struct{ down, up []flow }

func (s *Snapshot) newFlows() flows {
	dependants, count := s.Graph().Dependants, 0
	for _, arcs := range dependants {
		count += len(arcs)
	}
	f := flows{down: make([]flow, 0, count), up: make([]flow, 0, count)}
	for to, arcs := range dependants {
		folder := s.Files[to].Dir()
		for _, arc := range arcs {
			from, weight := s.Files[arc.From], math.Sqrt(float64(arc.Names)+0.25)
			if from.Dir() == folder {
				weight *= withinFolder
			}
			if arc.Use < 0 || from.Uses[arc.Use].Kind != UseCall {
				weight *= withoutCall
			}
			f.down = append(f.down, flow{arc.From, int32(to), float32(weight)})
			if from.Role == RoleSource {
				f.up = append(f.up, flow{int32(to), arc.From, float32(weight)})
			}
		}
	}
	for _, direction := range [][]flow{f.down, f.up} {
		totals := make([]float32, len(s.Files))
		for _, each := range direction {
			totals[each.from] += each.share
		}
		for i := range direction {
			direction[i].share *= damping / (totals[direction[i].from] + keptBack)
		}
	}
	return f
}

// walk is PageRank that restarts at start.
func walk(start []float64, flows []flow) []float64 {
	scores, next := slices.Clone(start), make([]float64, len(start))
	for range iterations {
		copy(next, start)
		for _, f := range flows {
			next[f.to] += scores[f.from] * float64(f.share)
		}
		scores, next = next, scores
	}
	return scores
}
