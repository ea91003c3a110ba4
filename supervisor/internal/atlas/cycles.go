package atlas

import (
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// A step is an import that runs when its file is loaded, between two files or two packages.
type step struct {
	to   int
	edge snapshot.Edge
}

// In these languages files of one package refer to each other freely, and load in no order.
var cyclesAreOrdinary = []string{".rs", ".java"}

func (d *drawing) cycles() {
	files, packages := make([][]step, len(d.Snapshot.Files)), make([][]step, len(d.Packages))
	for _, imported := range d.imports {
		edge, to := imported.edge, imported.to
		typesAlone := edge.Link.TypeOnly || strings.Contains(path.Base(edge.From.Path), ".d.")
		if typesAlone || edge.Link.Deferred || edge.From == to || slices.Contains(cyclesAreOrdinary, path.Ext(edge.From.Path)) {
			continue
		}
		if from, to := d.owner[edge.From.Index], d.owner[to.Index]; from != to && from >= 0 && to >= 0 {
			packages[from] = append(packages[from], step{to, edge})
		}
		if edge.Link.Kind == snapshot.LinkFile {
			files[edge.From.Index] = append(files[edge.From.Index], step{to.Index, edge})
		}
	}
	d.describeCycles(packages, "package", func(i int) string { return d.Packages[i].Name })
	d.describeCycles(files, "file", func(i int) string { return d.Snapshot.Files[i].Path })
}

func (d *drawing) describeCycles(graph [][]step, noun string, name func(int) string) {
	knots := knotsOf(graph)
	if knots == nil {
		return
	}
	largest := slices.MaxFunc(knots, func(a, b []int) int { return len(a) - len(b) })
	loop := shortestLoop(graph, largest)
	const mostShown = 4
	names := []Phrase{quote("%s", name(loop[len(loop)-1].to))}
	var cited []string
	for _, s := range head(loop, mostShown) {
		names, cited = append(names, quote("%s", name(s.to))), append(cited, d.citeEdge(s.edge))
	}
	if len(loop) > mostShown {
		names = append(names, words("…"))
	} else {
		names[len(names)-1] = words("back")
	}
	opening := Count(len(largest), noun) + " import each other, as in "
	if len(knots) > 1 {
		opening = Count(len(knots), "group") + " of " + noun + "s import each other, the largest of " + number(len(largest)) + ", as in "
	}
	d.conclude(Cycle, snapshot.SyntaxConfirmed, words("Cycles: "+opening).then(joined(names, " → ")), cited...)
}

// knotsOf returns the strongly connected components of more than one node, by Tarjan's algorithm.
func knotsOf(graph [][]step) (knots [][]int) {
	const finished = int(^uint(0) >> 1)
	low := make([]int, len(graph)) // 0 until visited
	var stack []int
	var visit func(node int)
	visit = func(node int) {
		stack = append(stack, node)
		own := len(stack)
		low[node] = own
		for _, s := range graph[node] {
			if low[s.to] == 0 {
				visit(s.to)
			}
			low[node] = min(low[node], low[s.to])
		}
		if low[node] != own {
			return
		}
		for _, member := range stack[own-1:] {
			low[member] = finished
		}
		if len(stack) > own {
			knots = append(knots, slices.Clone(stack[own-1:]))
		}
		stack = stack[:own-1]
	}
	for node := range graph {
		if low[node] == 0 {
			visit(node)
		}
	}
	return knots
}

// shortestLoop tries a few of a knot's nodes, and returns the steps of the shortest way round.
func shortestLoop(graph [][]step, knot []int) (shortest []step) {
	const tries = 16
	for _, start := range head(knot, tries) {
		if loop := loopThrough(graph, start); shortest == nil || len(loop) < len(shortest) {
			shortest = loop
		}
	}
	return shortest
}

func loopThrough(graph [][]step, start int) (loop []step) {
	type arrival struct {
		from int
		by   step
	}
	reached := map[int]arrival{}
	for queue := []int{start}; len(queue) > 0 && reached[start].by.edge.From == nil; queue = queue[1:] {
		for _, s := range graph[queue[0]] {
			if _, seen := reached[s.to]; !seen {
				reached[s.to], queue = arrival{queue[0], s}, append(queue, s.to)
			}
		}
	}
	for node := start; loop == nil || node != start; node = reached[node].from {
		loop = append(loop, reached[node].by)
	}
	slices.Reverse(loop)
	return loop
}
