// Package license compares the licence that a manifest declares with the text of the licence
// documents. It knows the common licences by their names and by phrases that only they have.
package license

import (
	"slices"
	"strings"
	"unicode"
)

type kind struct {
	name string
	// ids are the ways in which a manifest declares it, and marks show it in a document.
	ids, marks []string
}

const bsdGrant = "redistribution and use in source and binary forms"

// The first kind with a matching id is meant, so the more particular come first.
var kinds = []kind{
	{"MIT", []string{"mit", "expat"}, []string{"mit license", "mit licenses", "mit licensed", "license mit", "identifier mit", "permission is hereby granted free of charge to any person obtaining"}},
	{"Apache-2.0", []string{"apache"}, []string{"apache license", "apache 2", "apache software license"}},
	{"ISC", []string{"isc"}, []string{"isc license", "distribute this software for any purpose with or without fee is hereby granted provided"}},
	{"0BSD", []string{"0 bsd"}, []string{"0 bsd", "zero clause", "with or without fee is hereby granted the software"}},
	{"BSD-3-Clause", []string{"bsd 3", "3 clause bsd", "new bsd"}, []string{"bsd 3 clause", "3 clause bsd", "endorse or promote products"}},
	{"BSD-2-Clause", []string{"bsd 2 clause", "2 clause bsd", "simplified bsd"}, []string{"bsd 2 clause", "2 clause bsd", "provided with the distribution this software is provided", "provided with the distribution subject to"}},
	{"BSD", []string{"bsd"}, []string{"bsd", bsdGrant}},
	{"AGPL-3.0", []string{"agpl", "agplv", "affero"}, []string{"gnu affero general public license version 3", "affero general public license as published by", "agpl 3", "agplv 3"}},
	{"LGPL-3.0", []string{"lgpl 3", "lgplv 3"}, []string{"lesser general public license version 3", "lesser general public license as published by the free software foundation either version 3", "lgpl 3", "lgplv 3"}},
	{"LGPL", []string{"lgpl", "lgplv"}, []string{"lesser general public license version", "library general public license version", "lesser general public license as published by", "lgpl"}},
	{"GPL-3.0", []string{"gpl 3", "gplv 3"}, []string{"gnu general public license version 3", "gnu general public license as published by the free software foundation either version 3", "gpl 3", "gplv 3"}},
	{"GPL-2.0", []string{"gpl 2", "gplv 2"}, []string{"gnu general public license version 2", "gnu general public license as published by the free software foundation either version 2", "gpl 2", "gplv 2"}},
	{"MPL-2.0", []string{"mpl", "mozilla"}, []string{"mozilla public license", "mpl 2"}},
	{"EPL", []string{"epl", "eclipse"}, []string{"eclipse public license"}},
	{"Unlicense", []string{"unlicense"}, []string{"the unlicense", "free and unencumbered software"}},
	{"CC0-1.0", []string{"cc 0"}, []string{"cc 0"}},
	{"BSL-1.0", []string{"bsl 1 0", "boost"}, []string{"boost software license"}},
	{"Zlib", []string{"zlib"}, []string{"zlib license", "the origin of this software must not be misrepresented"}},
}

// A Verdict is the outcome of a comparison.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota // the declared licence is not one that this package knows
	Agrees
	Differs
)

// Compare judges an SPDX expression, or a licence's name in words, by the text of the documents.
// One side of an OR is enough, and AND needs both.
func Compare(declared, documents string) Verdict {
	text := normalise(documents)
	if strings.EqualFold(declared, "UNLICENSED") {
		if Name(documents) != "" {
			return Differs
		}
		return Unknown
	}
	verdict := Differs
	expression := strings.NewReplacer(" gpl 2 0 or later ", " gpl 2 or gpl 3 ", " or later ", " ", " and or ", " or ").Replace(normalise(strings.ReplaceAll(declared, "/", " or ")))
	for choice := range strings.SplitSeq(expression, " or ") {
		switch compareAll(strings.Split(choice, " and "), text) {
		case Agrees:
			return Agrees
		case Unknown:
			verdict = Unknown
		}
	}
	return verdict
}

func compareAll(terms []string, text string) Verdict {
	verdict := Agrees
	for _, term := range terms {
		index := slices.IndexFunc(kinds, func(k kind) bool { return hasAny(" "+term+" ", k.ids) })
		switch {
		case index < 0:
			verdict = Unknown
		case !kinds[index].shownBy(text):
			return Differs
		}
	}
	return verdict
}

// A document may open with nothing but the licence's id.
func (k kind) shownBy(text string) bool {
	return strings.HasPrefix(text, normalise(k.name)) || hasAny(text, k.marks)
}

// Name returns the licence that documents show, or "" if it is none that is known.
func Name(documents string) string {
	text := normalise(documents)
	for _, k := range kinds {
		if k.shownBy(text) {
			return k.name
		}
	}
	return ""
}

func hasAny(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, " "+phrase+" ") })
}

// normalise leaves lower-case words and numbers, each with a space on either side.
func normalise(text string) string {
	var words strings.Builder
	previous := ' '
	words.WriteRune(previous)
	for _, r := range strings.ToLower(text) + " " {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		if r != ' ' && previous != ' ' && unicode.IsDigit(r) != unicode.IsDigit(previous) {
			words.WriteByte(' ')
		}
		if r != ' ' || previous != ' ' {
			words.WriteRune(r)
		}
		previous = r
	}
	return strings.ReplaceAll(words.String(), "licence", "license")
}
