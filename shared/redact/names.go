package redact

import (
	"bytes"
	"strings"
)

// A strength says how surely a name holds a secret, and so how little its value must look like one.
type strength int

const (
	hint    strength = iota // cacheKey, tokenUrl: only a generated value
	likely                  // token: anything but words
	certain                 // password, apiKey: any literal
)

const maxNameBytes = 64

// A nameWord makes a name suspect. Its strength holds where it ends the name.
type nameWord struct {
	words    string
	strength strength
	// qualifiers are the words before it that make the name certain.
	qualifiers string
	// partOfOthers is set where harmless words end the same way, as monkey and bypass do.
	partOfOthers bool
}

var nameWords = []nameWord{
	{words: "password passwd passphrase secret apikey 密码 密钥", strength: certain},
	{words: "token", strength: likely, qualifiers: "access auth api refresh session bearer bot private secret github gitlab gh npm slack vault"},
	{words: "pass pwd", strength: likely, partOfOthers: true, qualifiers: "db database admin user root mysql redis smtp mail ftp"},
	{words: "credential creds", strength: likely},
	{words: "key", strength: hint, partOfOthers: true, qualifiers: "api secret private access signing encryption master license account"},
	{words: "accesskey secretkey privatekey authkey appkey", strength: likely},
	{words: "auth authorization access", strength: hint, partOfOthers: true},
	{words: "heroku datadog discord mailchimp mailgun twilio algolia cloudflare okta", strength: hint},
}

// neutralEndings do not change what a name holds.
var neutralEndings = set("value val str string text plain prod production dev test staging base b hex old new")

func nameTriggers() []trigger {
	var triggers []trigger
	for _, w := range nameWords {
		for word := range strings.FieldsSeq(w.words) {
			triggers = append(triggers, trigger{keyword: word, anyCase: true, match: w.match})
		}
	}
	return triggers
}

// A name is an identifier, key, flag or tag that may be given a secret.
type name struct {
	Span
	strength strength
}

func (w nameWord) match(s *scanner, start, end int) {
	next := s.at(end)
	isPlural := next|0x20 == 's' && !lower[s.at(end+1)]
	if !isPlural && (lower[next] || upper[next] && upper[s.at(end-1)] && !lower[s.at(end+1)]) {
		return
	}
	isHump := upper[s.at(start)] && (!upper[s.at(start-1)] || lower[s.at(start+1)])
	if w.partOfOthers && !isHump && !s.startsWord(start) {
		return
	}
	n := name{Span: Span{s.skipBack(start, urlSafe, maxNameBytes), s.skip(end, urlSafe, maxNameBytes)}}
	if string(s.text[n.Start:n.End]) == "PASS" && next != '=' {
		return // a test runner's verdict
	}
	value, found := s.valueOf(n)
	if !found {
		return
	}
	before, ending := lettersOf(s.text[n.Start:start]), lettersOf(s.text[end:n.End])
	if strings.HasSuffix(before, "public") || strings.HasSuffix(before, "pub") {
		return
	}
	if ending == "" || neutralEndings[ending] {
		n.strength = w.strengthAfter(before)
	}
	// A list ends at its first harmless element, so that no text is read again for each name in it.
	for found && s.judge(n, value) {
		n.End = s.done
		value, found = s.following(n, value)
	}
}

func (w nameWord) strengthAfter(before string) strength {
	for qualifier := range strings.FieldsSeq(w.qualifiers) {
		if strings.HasSuffix(before, qualifier) {
			return certain
		}
	}
	return w.strength
}

// judge records a value, and returns true, if it is a secret.
func (s *scanner) judge(n name, v literal) bool {
	value := s.text[v.Start:v.End]
	var isSecret bool
	switch min(n.strength, v.atMost) {
	case certain:
		isSecret = looksLikePassword(value, s.text[n.Start:n.End])
	case likely:
		isSecret = looksLikeToken(value) || max(n.strength, v.atMost) == certain && isWordWithDigit(value)
	case hint:
		isSecret = looksGenerated(value)
	}
	if !isSecret || v.needsQuotes && (n.strength != certain || len(value) < 4) {
		return false
	}
	if v.rest != nil {
		v.End = s.skipAll(v.End, v.rest)
	}
	s.addAhead(n.End, v.Start, v.End)
	s.findings[len(s.findings)-1].needsQuotes = v.needsQuotes
	return true
}

func isWordWithDigit(value []byte) bool {
	return len(value) >= 7 && digit.count(value) > 0 && space.count(value) == 0 && !isStandIn(value) && !isReference(value) &&
		!bytes.HasSuffix(value, []byte("Array"))
}

// addAhead adds a secret that lies some way after its keyword, and first any secret in between.
func (s *scanner) addAhead(from, start, end int) {
	for _, between := range scan(s.syntax, s.text[from:start]) {
		s.add(from+between.Start, from+between.End)
	}
	s.add(start, end)
}
