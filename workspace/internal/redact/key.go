package redact

import "strings"

// The kinds of secret that a key can name.
const (
	passwordKind = "password"
	tokenKind    = "token"
	secretKind   = "secret"
	keyKind      = "key"
)

// A key is what a name such as DB_PASSWORD or apiKey says about its value. The zero key names no secret.
type key struct {
	kind  string
	doubt doubt
}

// doubt is how likely a key is to hold something else than a secret.
type doubt uint8

const (
	noDoubt   doubt = iota
	someDoubt       // unknown words follow, as in PASSWORD_POLICY
	muchDoubt       // it has other meanings too, as SSH_KEY has
)

var (
	// variants say which of several secrets is meant, as in DB_PASSWORD_PROD.
	variants = wordList{
		"prod", "production", "live", "stage", "staging", "dev", "test", "qa", "local", "old", "new", "ro", "rw",
		"admin", "root", "value", "string", "data", "plain", "raw", "base", "b", "hex",
	}
	// attributes say that the value is a fact about a secret, as in PASSWORD_FILE.
	attributes = wordList{
		"name", "names", "file", "path", "dir", "id", "ids", "url", "uri", "endpoint", "arn", "ref", "type", "version",
		"length", "size", "count", "ttl", "timeout", "expiry", "expires", "at", "env", "var", "cmd", "command", "stdin",
		"header", "field", "prompt", "method", "mode", "algorithm", "provider", "class", "user", "username", "host",
		"fingerprint", "checksum", "digest", "sha", "hash", "error", "exception", "manager", "identifier", "policy",
	}
	secretKeys = wordList{
		"api", "secret", "access", "private", "account", "signing", "encryption", "master", "auth", "license",
		"subscription", "shared", "preshared",
	}
	openKeys = wordList{
		"public", "pub", "publishable", "cache", "restore", "primary", "foreign", "partition", "sort", "row", "object",
		"idempotency", "routing", "host", "gpg", "pgp", "apt", "recv", "kms", "parameter", "project", "package", "hot", "mon",
	}
	openTokens = wordList{"next", "page", "continuation", "pagination", "sync", "resume", "idempotency", "publickey"}
	// otherPasses are the words before "pass" where it is no password, as in proxy_pass and bypass.
	otherPasses = wordList{"proxy", "cgi", "wsgi", "grpc", "ask", "by", "com", "sur", "over", "first", "second", "last", "render"}
	// secretObjects are the words before "secret" where it is the name of a Kubernetes object.
	secretObjects = wordList{"pull", "existing", "tls", "cert", "ca"}
)

// mayNameSecret is the quick test that spares most words a closer look.
func mayNameSecret(name string) bool { return stems.matches(name) }

var stems = newStemSet(
	[]string{"pass", "pwd", "secret", "token", "key", "auth", "cred", "sess"},
	[]string{"pw", "psk", "pat", "sig", "signature", "login"},
)

// A stemSet finds any of a few words in a name, regardless of case, by the shift-and algorithm. Each letter of each
// word has one bit, so they may have 64 letters in all.
type stemSet struct {
	letters                    [32]uint64 // by the low five bits of a letter
	first, last, lastOfEndings uint64
}

// newStemSet returns the set of the words that may stand anywhere in a name, and of those that must end it.
func newStemSet(anywhere, endings []string) *stemSet {
	s, bit := new(stemSet), uint64(1)
	add := func(w string) (last uint64) {
		s.first |= bit
		for i := range len(w) {
			s.letters[w[i]&31] |= bit
			last, bit = bit, bit<<1
		}
		return last
	}
	for _, w := range anywhere {
		s.last |= add(w)
	}
	for _, w := range endings {
		s.lastOfEndings |= add(w)
	}
	return s
}

func (s *stemSet) matches(name string) bool {
	var state, seen uint64
	for i := range len(name) {
		state = (state<<1 | s.first) & s.letters[name[i]&31]
		seen |= state
	}
	return seen&s.last != 0 || state&s.lastOfEndings != 0
}

// keyOf reads a name from its last word back to the first that names a secret.
func keyOf(name string) key {
	name = tail(name, 64)
	if hasSuffixFold(name, "sessionid") || hasSuffixFold(name, "sessid") {
		return key{sessionKind, muchDoubt}
	}
	least := noDoubt
	for name != "" {
		before, last := cutLastWord(name)
		if k, settled := keyOfWord(strings.TrimRight(before, "-_. "), last); settled {
			k.doubt = max(k.doubt, least)
			return k
		}
		if attributes.has(last) {
			break
		}
		if !variants.has(last) {
			least = someDoubt
		}
		name = before
	}
	return key{}
}

// sessionKind is a secret only in a cookie: elsewhere it names a session in a log.
const sessionKind = "session cookie"

// keyOfWord says what one word of a name stands for, in view of the part before it.
func keyOfWord(before, w string) (k key, settled bool) {
	// qualifier is what precedes a suffix of w, in the same word or in the one before.
	qualifier := func(suffix string) string {
		if len(w) > len(suffix) {
			return w[:len(w)-len(suffix)]
		}
		return before
	}
	switch {
	case wordList{"password", "passwords", "passwd", "pwd", "passphrase", "passcode", "bindpw", "rootpw"}.ends(w),
		wordList{"pw", "psk"}.has(w):
		return key{kind: passwordKind}, true
	case hasSuffixFold(w, "pass"):
		return keyUnless(otherPasses.ends(qualifier("pass")), key{kind: passwordKind}), true
	case hasSuffixFold(w, "token"):
		_, previous := cutLastWord(before)
		isOpen := openTokens.ends(qualifier("token")) || strings.EqualFold(previous, "key")
		return keyUnless(isOpen, key{kind: tokenKind}), true
	case hasSuffixFold(w, "secret"):
		if _, previous := cutLastWord(before); secretObjects.has(previous) {
			return key{}, true
		}
		return key{kind: secretKind}, true
	case hasSuffixFold(w, "key"):
		if secretKeys.ends(qualifier("key")) {
			return key{kind: keyKind}, true
		}
		return keyUnless(openKeys.ends(qualifier("key")), key{keyKind, muchDoubt}), true
	case wordList{"auth", "masterauth", "authorization", "credential", "credentials", "creds"}.has(w):
		return key{kind: tokenKind}, true
	case wordList{"pat", "login"}.has(w), w == "sig" && before == "", w == "Signature" && wordList{"amz", "goog"}.ends(before):
		return key{tokenKind, muchDoubt}, true
	case strings.EqualFold(w, "session"):
		return key{sessionKind, muchDoubt}, true
	}
	return key{}, false
}

func keyUnless(open bool, k key) key {
	if open {
		return key{}
	}
	return k
}
