package model

import (
	"errors"

	"repoatlas/plugins/verifier/internal/model/language"
)

// lead is how far one side may run ahead of the comparison.
const lead = 64

// A machine runs one side on one goroutine.
type machine struct {
	*run
	side    int
	program language.Program
	shared  language.Function
}

type outcome struct {
	seen language.Observation
	err  error
}

// observe runs one input in a fresh realm, and twice more in the realm that all inputs share.
func (m *machine) observe(index int) (result outcome) {
	m.watch.enter(m.side, index)
	defer m.watch.leave(m.side)
	if result.seen, result.err = m.thrice(index); result.err != nil {
		result.err = about(m.side, result.err, m.domain.Describe(index))
	}
	return result
}

func (m *machine) thrice(index int) (seen language.Observation, err error) {
	if m.shared == nil {
		if m.shared, err = m.program.Load(true); err != nil {
			return seen, err
		}
	}
	arguments := m.domain.Input(index)
	var repeats [2]language.Observation
	for i := range repeats {
		if repeats[i], err = m.shared.Call(arguments, m.GetOutputs()); err != nil {
			m.shared = nil // it was left half-way through a call
			return seen, err
		}
	}
	fresh, err := m.program.Load(false)
	if err != nil {
		return seen, err
	}
	if seen, err = fresh.Call(arguments, m.GetOutputs()); err != nil {
		return seen, err
	}
	for _, repeat := range repeats {
		if repeat != seen {
			return seen, language.Doubt("hidden-state", "keeps state between calls: it first %.120s and later %.120s", shown(seen.Text), shown(repeat.Text))
		}
	}
	return seen, nil
}

// stream sends every input's outcome in order, until done is closed.
func (m *machine) stream(outcomes chan<- outcome, done <-chan struct{}) {
	for index := range m.domain.Size() {
		result := m.observe(index)
		select {
		case outcomes <- result:
		case <-done:
			return
		}
		if stop, stopped := errors.AsType[*language.Stop](result.err); stopped && stop.Fatal {
			return
		}
	}
}

func (r *run) compareModels() (*verdict, error) {
	done := make(chan struct{})
	defer close(done)
	var streams [2]chan outcome
	for side := range streams {
		program, err := r.program(side)
		if err != nil {
			return nil, err
		}
		streams[side] = make(chan outcome, lead)
		go (&machine{run: r, side: side, program: program}).stream(streams[side], done)
	}

	var cases tally
	for index := range r.domain.Size() {
		var pair [2]outcome
		for side := range pair {
			if pair[side] = <-streams[side]; pair[side].err != nil && cases.note(pair[side].err) {
				return cases.result(), nil
			}
		}
		switch before, after := pair[base], pair[candidate]; {
		case before.err != nil || after.err != nil:
		case before.seen != after.seen:
			return cases.fail("the base and the candidate differ", differ(r.domain.Describe(index), before.seen.Text, after.seen.Text)), nil
		default:
			cases.agree(after.seen)
			r.watch.checked.Store(cases.Checked)
		}
	}
	return cases.result(), nil
}
