package redact

import (
	"bytes"
	"encoding/base64"
)

// shapeTriggers find secrets that are known by their form or by the text around them.
func shapeTriggers() []trigger {
	return []trigger{
		{keyword: "PRIVATE KEY", match: (*scanner).privateKey},
		{keyword: "eyJ", match: (*scanner).jwt},
		{keyword: "://", match: (*scanner).urlPassword},
		{keyword: "@tcp(", match: (*scanner).dataSourcePassword},
		{keyword: "bearer ", anyCase: true, match: (*scanner).bearer},
		{keyword: "basic ", anyCase: true, match: (*scanner).basic},
		{keyword: "curl ", match: (*scanner).curlUser},
		{keyword: ":AA", match: (*scanner).telegram},
		{keyword: "7Q~", match: (*scanner).azure},
		{keyword: "8Q~", match: (*scanner).azure},
		{keyword: ".atlasv1.", match: (*scanner).terraform},
	}
}

var (
	authorityBytes = classWithout(spaceBytes + quoteBytes + `/\<>`)
	argumentBytes  = classWithout(spaceBytes + quoteBytes + `\`)
	azureBytes     = classOf(alphanumericBytes + "-_.~")
)

func (s *scanner) jwt(start, _ int) {
	if start < s.noJWTBefore || !s.startsWord(start) {
		return
	}
	header := s.skipAll(start, urlSafe)
	s.noJWTBefore = header
	claims := s.skip(header, padding, 2)
	if header-start < 10 || s.at(claims) != '.' {
		return
	}
	end := s.skip(s.skipAll(claims+1, urlSafe), padding, 2)
	if end-claims > 2 && s.at(end) == '.' || end-claims > 16 && s.has(claims, ".eyJ") {
		s.add(start, s.beforeFullStop(s.skip(s.skipAll(end, dotted), padding, 2)))
	}
}

var padding = classOf("=")

func (s *scanner) urlPassword(_, start int) {
	authority := s.text[start:s.skip(start, authorityBytes, reach)]
	at := bytes.LastIndexByte(authority, '@')
	if at < 0 {
		return
	}
	user, password, hasPassword := bytes.Cut(authority[:at], []byte(":"))
	switch {
	case bytes.ContainsAny(user, "?#[,"): // the host had already ended
	case hasPassword && isURLPassword(password):
		s.add(start+len(user)+1, start+at)
	case !hasPassword && looksGenerated(user):
		s.add(start, start+at)
	}
}

func isURLPassword(value []byte) bool {
	port := bytes.IndexAny(value, "?#,")
	return len(value) > 0 && !isStandIn(value) && !isOneOf(value, passwordWords) && (port <= 0 || !digit.all(value[:port]))
}

// dataSourcePassword finds the password of a MySQL address, which has no scheme.
func (s *scanner) dataSourcePassword(at, _ int) {
	start := s.skipBack(at, authorityBytes, reach)
	if user, password, _ := bytes.Cut(s.text[start:at], []byte(":")); isURLPassword(password) {
		s.add(start+len(user)+1, at)
	}
}

func (s *scanner) curlUser(_, from int) {
	command := s.text[from-1 : min(len(s.text), from+reach)]
	for _, flag := range []string{" -u ", " --user "} {
		n := bytes.Index(command, []byte(flag))
		if n < 0 || bytes.Count(command[:n], []byte("\n")) > bytes.Count(command[:n], []byte("\\\n")) {
			continue
		}
		start := s.skip(from-1+n+len(flag), quote, 1)
		end := s.skip(start, argumentBytes, reach)
		if user, password, _ := bytes.Cut(s.text[start:end], []byte(":")); isURLPassword(password) {
			s.addAhead(from, start+len(user)+1, end)
			return
		}
	}
}

func (s *scanner) bearer(keyword, from int) {
	start := s.skip(from, blank, 8)
	end := s.beforeFullStop(s.skip(start, tokenBytes, reach))
	if end > start && s.startsWord(keyword) && looksLikeToken(s.text[start:end]) && s.at(end) != '(' {
		s.add(start, s.beforeFullStop(s.skipAll(end, tokenBytes)))
	}
}

func (s *scanner) basic(keyword, start int) {
	end := s.skip(start, base64Bytes, reach)
	if end-start < 8 || !s.startsWord(keyword) {
		return
	}
	decoded, err := base64.RawStdEncoding.DecodeString(string(bytes.TrimRight(s.text[start:end], "=")))
	isPair := err == nil && bytes.Contains(decoded, []byte(":")) &&
		!bytes.ContainsFunc(decoded, func(r rune) bool { return r < ' ' || r > '~' })
	if isPair || looksGenerated(s.text[start:end]) {
		s.add(start, s.skipAll(end, base64Bytes))
	}
}

func (s *scanner) telegram(colon, _ int) {
	start, end := s.skipBack(colon, digit, 16), s.skip(colon+1, urlSafe, reach)
	if s.at(start-1) == '%' {
		start += len("3D")
	}
	if colon-start >= 5 && end-colon > 33 && end-colon < 40 {
		s.add(start, end)
	}
}

func (s *scanner) azure(marker, from int) {
	if end := s.skip(from, azureBytes, reach); end-from >= 31 && end-from <= 35 {
		s.add(s.skipBack(marker, azureBytes, 3), s.beforeFullStop(end))
	}
}

func (s *scanner) terraform(marker, from int) {
	if end := s.skip(from, tokenBytes, reach); end-from >= 40 {
		s.add(s.skipBack(marker, alphanumeric, 14), end)
	}
}
