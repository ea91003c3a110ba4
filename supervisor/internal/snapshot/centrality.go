package snapshot

import "math"

const (
	damping    = 0.7
	iterations = 12
	// withinFolder discounts ties between neighbours, or a large package would rank for its own bustle.
	withinFolder = 0.3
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
// files rest on it and it has substance of its own. Its own role is not held against it, so callers
// filter by role or multiply by Role.Weight.
func (s *Snapshot) Centrality() []float64 { return s.centrality() }

// CentralityAround is Centrality as seen from some files: what they use and what uses them.
func (s *Snapshot) CentralityAround(focus []*File) []float64 { return s.rank(focus) }

type flow struct {
	from, to int32
	weight   float64
}

// rank blends two random walks: along dependencies, which alone would favour small utilities, and
// against them, which alone would favour entry points.
func (s *Snapshot) rank(focus []*File) []float64 {
	start := make([]float64, len(s.Files))
	for _, file := range s.Files {
		if focus == nil && file.Parsed {
			start[file.Index] = file.Role.Weight() * math.Sqrt(float64(1+len(file.Declarations)))
		}
	}
	for _, file := range focus {
		start[file.Index] = 1
	}
	down, up := s.flows()
	used, using := walk(start, down), walk(start, up)

	scores, highest := make([]float64, len(s.Files)), math.SmallestNonzeroFloat64
	for i := range scores {
		if focus == nil {
			scores[i] = math.Pow(used[i], 0.6) * math.Pow(using[i], 0.4)
		} else {
			scores[i] = used[i] + using[i]
		}
		highest = max(highest, scores[i])
	}
	for i := range scores {
		scores[i] /= highest
	}
	return scores
}

func (s *Snapshot) flows() (down, up []flow) {
	for to, arcs := range s.Graph().Dependants {
		for _, arc := range arcs {
			weight := math.Sqrt(float64(arc.Names) + 0.25)
			if s.Files[arc.From].Dir() == s.Files[to].Dir() {
				weight *= withinFolder
			}
			down = append(down, flow{arc.From, int32(to), weight})
			up = append(up, flow{int32(to), arc.From, weight * s.Files[arc.From].Role.Weight()})
		}
	}
	return down, up
}

// walk is PageRank that restarts at start. A file passes on less than all that it has, the less the
// fewer its ties, so that one lone import does not inherit a file's whole standing.
func walk(start []float64, flows []flow) []float64 {
	const keptBack = 2
	total := make([]float64, len(start))
	for _, f := range flows {
		total[f.from] += f.weight
	}
	for i := range flows {
		flows[i].weight *= damping / (total[flows[i].from] + keptBack)
	}
	scores, next := append([]float64(nil), start...), total
	for range iterations {
		copy(next, start)
		for _, f := range flows {
			next[f.to] += scores[f.from] * f.weight
		}
		scores, next = next, scores
	}
	return scores
}
