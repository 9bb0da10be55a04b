package redact

import "strings"

// A shape describes an issuer's tokens: a prefix, then at least min bytes of body.
type shape struct {
	prefix string
	body   class
	min    int
	kind   string
}

var shapes = [...]shape{
	{"AKIA", upper | digit, 16, awsKey},
	{"ASIA", upper | digit, 16, awsKey},
	{"AIza", word, 35, "Google API key"},
	{"GOCSPX-", word, 24, "Google client secret"},
	{"ya29.", word | dot, 30, "Google access token"},
	{"ghp_", alnum, 20, "GitHub token"},
	{"gho_", alnum, 20, "GitHub token"},
	{"ghu_", alnum, 20, "GitHub token"},
	{"ghs_", alnum, 20, "GitHub token"},
	{"ghr_", alnum, 20, "GitHub token"},
	{"github_pat_", word, 30, "GitHub token"},
	{"glpat-", word | dot, 20, "GitLab token"},
	{"glrt-", word | dot, 20, "GitLab token"},
	{"gldt-", word | dot, 20, "GitLab token"},
	{"glsa_", word, 32, "Grafana token"},
	{"xoxb-", word, 15, "Slack token"},
	{"xoxp-", word, 15, "Slack token"},
	{"xoxa-", word, 15, "Slack token"},
	{"xoxs-", word, 15, "Slack token"},
	{"xapp-", word, 30, "Slack token"},
	{"hooks.slack.com/services/", alnum | base64Sign, 40, "Slack webhook"},
	{"sk_live_", alnum, 16, "Stripe key"},
	{"sk_test_", alnum, 16, "Stripe key"},
	{"rk_live_", alnum, 16, "Stripe key"},
	{"whsec_", alnum | base64Sign, 24, "webhook secret"},
	{"sk-", word, 20, "API key"},
	{"gsk_", alnum, 40, "API key"},
	{"hf_", alnum, 30, "Hugging Face token"},
	{"npm_", alnum, 36, "npm token"},
	{"pypi-AgE", word, 50, "PyPI token"},
	{"dckr_pat_", word, 24, "Docker token"},
	{"dop_v1_", alnum, 64, "DigitalOcean token"},
	{"hvs.", word, 24, "Vault token"},
	{"SG.", word | dot, 60, "SendGrid key"},
	{"shpat_", alnum, 32, "Shopify token"},
	{"tskey-", word, 24, "Tailscale key"},
	{"hvb.", word, 24, "Vault token"},
	{"glptt-", word, 20, "GitLab token"},
	{"glcbt-", word, 20, "GitLab token"},
	{"glc_", alnum | base64Sign, 32, "Grafana token"},
	{"xoxe-", word, 30, "Slack token"},
	{"xoxc-", word, 30, "Slack token"},
	{"discord.com/api/webhooks/", word | base64Sign, 60, "Discord webhook"},
	{"rk_test_", alnum, 16, "Stripe key"},
	{"xai-", alnum, 40, "API key"},
	{"pplx-", alnum, 40, "API key"},
	{"r8_", alnum, 36, "API key"},
	{"ATATT3", word | base64Sign, 60, "Atlassian token"},
	{"lin_api_", alnum, 32, "Linear key"},
	{"ntn_", alnum, 40, "Notion token"},
	{"sntrys_", word | base64Sign, 40, "Sentry token"},
	{"sntryu_", alnum, 40, "Sentry token"},
	{"sbp_", alnum, 40, "Supabase token"},
	{"sb_secret_", word, 24, "Supabase key"},
	{"dapi", lower | digit, 32, "Databricks token"},
	{"dp.st.", word | dot, 40, "Doppler token"},
	{"dp.pt.", alnum, 40, "Doppler token"},
	{"pul-", alnum, 40, "Pulumi token"},
	{"PMAK-", word, 50, "Postman key"},
	{"NRAK-", alnum, 27, "New Relic key"},
	{"sqp_", alnum, 40, "SonarQube token"},
	{"squ_", alnum, 40, "SonarQube token"},
	{"AGE-SECRET-KEY-1", upper | digit, 58, "private key"},
}

// shortestToken is the least length of a token that is one word.
const shortestToken = 18

const awsKey = "AWS access key"

// token matches a secret that starts with the word text[start:end] and is
// known by its shape alone.
func token(text string, start, end int) secret {
	switch byteAt(text, end) {
	case '~':
		if s := azureSecret(text, start, end); s.found() {
			return s
		}
	case ':':
		if s := telegramToken(text, start, end); s.found() {
			return s
		}
	}
	if end-start < shortestToken && !continuesAfterDot(text, end) {
		return secret{}
	}
	if strings.HasPrefix(text[start:], "eyJ") {
		return jwt(text, start, end)
	}
	for i := range shapes {
		if s := &shapes[i]; s.prefix[0] == text[start] && strings.HasPrefix(text[start:], s.prefix) {
			return s.match(text, start)
		}
	}
	return secret{}
}

func (s *shape) match(text string, start int) secret {
	from := start + len(s.prefix)
	sample := head(text[from:], 96)
	sample = sample[:skip(sample, 0, s.body)]
	switch {
	case len(sample) < s.min:
		return secret{}
	case s.kind == awsKey && len(sample) != s.min:
		return secret{}
	case s.body&joiner != 0 && isName(sample): // sk-learn-compatible-estimators
		return secret{}
	case strings.Trim(sample, "xX0-_.") == "": // a placeholder
		return secret{}
	}
	end := skip(text, from, s.body)
	for text[end-1] == '.' { // the sentence's full stop
		end--
	}
	return secret{start, end, s.kind}
}

// jwt matches the dotted parts of a JSON Web Token, whose header is text[start:end].
func jwt(text string, start, end int) secret {
	parts := 1
	for parts < 5 && continuesAfterDot(text, end) {
		next := skip(text, end+1, word)
		if parts == 1 && next-end <= 8 {
			return secret{}
		}
		end = next
		parts++
	}
	if parts == 1 {
		return secret{}
	}
	return secret{start, end, "JSON Web Token"}
}

func continuesAfterDot(text string, i int) bool {
	return byteAt(text, i) == '.' && is(byteAt(text, i+1), word)
}

// azureSecret matches a client secret of Microsoft Entra, which has a digit and "Q~" after its first three characters.
func azureSecret(text string, start, end int) secret {
	if end-start != 5 || text[end-1] != 'Q' || !is(text[end-2], digit) {
		return secret{}
	}
	for last := min(start+40, len(text)); end < last && (is(text[end], word|dot) || text[end] == '~'); {
		end++
	}
	if end-start < 37 {
		return secret{}
	}
	return secret{start, end, "Azure client secret"}
}

// telegramToken matches a bot's token: its number, which ends at text[end], a colon, and 35 characters.
func telegramToken(text string, start, end int) secret {
	number := strings.TrimPrefix(text[start:end], "bot")
	if len(number) < 8 || !strings.HasPrefix(text[end:], ":AA") || !consistsOf(number, digit) {
		return secret{}
	}
	if skip(head(text[end+1:], 40), 0, word) != 35 {
		return secret{}
	}
	return secret{end + 1, end + 36, "Telegram token"}
}
