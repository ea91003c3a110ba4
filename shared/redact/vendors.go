package redact

import "strings"

// A vendor's tokens are one of its prefixes and then at least shortest bytes of body.
type vendor struct {
	prefixes string
	body     *class
	shortest int
}

var (
	upperAndDigits = classOf(upperBytes + digitBytes)
	webhookPath    = classOf(alphanumericBytes + "-_/@")
)

var vendors = []vendor{
	{"AKIA ASIA ABIA ACCA A3T", upperAndDigits, 16}, // AWS
	{"ABSK", base64Bytes, 100},                      // AWS Bedrock
	{"LTAI", alphanumeric, 17},                      // Alibaba
	{"AIza GOCSPX-", urlSafe, 24},                   // Google
	{"ya29.", dotted, 30},                           // Google OAuth
	{"ghp_ gho_ ghu_ ghs_ ghr_", alphanumeric, 20},  // GitHub
	{"github_pat_", urlSafe, 22},                    // GitHub
	{"glpat- glptt- glrt- gldt- glcbt- gloas- glft- glsoat- glagent- GR1348941", dotted, 20}, // GitLab
	{"ATATT3 ATCTT3", tokenBytes, 40},                                                      // Atlassian
	{"xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", urlSafe, 16},                       // Slack
	{"sk-", urlSafe, 20},                                                                   // OpenAI, Anthropic, DeepSeek
	{"hf_ api_org_ gsk_ xai- pplx- r8_", alphanumeric, 30},                                 // other model hosts
	{"sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", alphanumeric, 10},            // Stripe
	{"whsec_", base64Bytes, 24},                                                            // signed webhooks
	{"sq0atp- sq0csp-", urlSafe, 22},                                                       // Square
	{"EAAA EAAC EAAM", urlSafe, 60},                                                        // Square, Facebook
	{"shpat_ shpca_ shppa_ shpss_", alphanumeric, 32},                                      // Shopify
	{"npm_ rubygems_ CLOJARS_ AKCp", alphanumeric, 30},                                     // package registries
	{"pypi-AgE dckr_pat_", urlSafe, 24},                                                    // PyPI, Docker
	{"SG.", dotted, 60},                                                                    // SendGrid
	{"key-", hexadecimal, 32},                                                              // Mailgun
	{"xkeysib-", urlSafe, 64},                                                              // Brevo
	{"dop_v1_ doo_v1_ dor_v1_ dapi pul- sbp_ sntryu_", hexadecimal, 32},                    // DigitalOcean and others
	{"HRKU- fo1_ nfp_ tskey- sb_secret_ pscale_tkn_ pscale_pw_ pscale_oauth_", dotted, 30}, // other clouds
	{"hvs. hvb. dp.pt. dp.st. dp.sa. dp.ct. dt0c01.", dotted, 24},                          // Vault, Doppler, Dynatrace
	{"AGE-SECRET-KEY-1", upperAndDigits, 50},                                               // age
	{"glsa_ glc_ sntrys_ eyJrIjoi ops_eyJ", tokenBytes, 32},                                // Grafana, Sentry, 1Password
	{"NRAK- NRII- NRJS- PMAK- lin_api_ ntn_ figd_ sqp_ squ_ sqa_", urlSafe, 19},            // developer services
}

// webhooks are addresses whose path is the secret.
var webhooks = []string{
	"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/",
	"discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "webhook.office.com/webhookb2/",
}

func vendorTriggers() []trigger {
	var triggers []trigger
	for _, v := range vendors {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			triggers = append(triggers, trigger{keyword: prefix, match: v.match})
		}
	}
	for _, address := range webhooks {
		triggers = append(triggers, trigger{keyword: address, match: (*scanner).webhook})
	}
	// A Twilio key starts with "SK", and a keyword needs three bytes.
	twilio := vendor{body: hexadecimal, shortest: 31}
	for _, first := range digitBytes + "abcdef" {
		triggers = append(triggers, trigger{keyword: "SK" + string(first), match: twilio.match})
	}
	return triggers
}

func (v vendor) match(s *scanner, start, bodyStart int) {
	if !s.startsWord(start) {
		return
	}
	end := s.skip(bodyStart, v.body, reach)
	body := s.text[bodyStart:end]
	if len(body) < v.shortest || isFiller(body) || v.body != upperAndDigits && readsAsWords(body) {
		return
	}
	// Encoded data holds every short run of letters sooner or later.
	if alphanumeric.all(s.text[start:bodyStart]) && s.inEncodedData(start) {
		return
	}
	s.add(start, s.beforeFullStop(s.skipAll(s.skipAll(end, v.body), urlSafe)))
}

func (s *scanner) inEncodedData(i int) bool {
	const longerThanAPath = 60
	before := s.text[s.skipBack(i, base64Bytes, longerThanAPath):i]
	return len(before) == longerThanAPath && s.at(i-1) != '=' || s.at(i-1) == '+' && alphanumeric[s.at(i-2)]
}

func (s *scanner) beforeFullStop(end int) int {
	if s.at(end-1) == '.' {
		return end - 1
	}
	return end
}

func (s *scanner) webhook(_, start int) {
	if end := s.skip(start, webhookPath, reach); end-start >= 24 && !isFiller(s.text[end-16:end]) {
		s.add(start, end)
	}
}
