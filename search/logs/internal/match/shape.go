package match

import (
	"path"
	"strings"
	"unicode"

	"github.com/memkeep/memkeep/search/internal/words"
)

// isProse reports whether a span is made of ordinary words, and is no identifier such as pg_config or OOMKilled.
func isProse(text string) bool {
	previous := ' '
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune("-/'", r) {
			return false
		}
		startsPart := unicode.IsUpper(r) && unicode.IsLower(previous)
		afterCapitals := i > 2 && unicode.IsUpper(previous) && unicode.IsUpper(rune(text[i-2]))
		endsAcronym := afterCapitals && unicode.IsLower(r) && text[i:] != "s"
		if startsPart || endsAcronym {
			return false
		}
		previous = r
	}
	return true
}

// isFile tells a path or a file's name from a pair of words such as "read/write" and a dotted name such as "shop.cart".
func isFile(text string) bool {
	slashes := strings.Count(text, "/") + strings.Count(text, `\`)
	if slashes == 0 {
		return lists().extensions[strings.TrimPrefix(path.Ext(text), ".")]
	}
	return slashes > 1 || text[0] == '/' || !isProse(text)
}

// isTemporary reports whether a file's name was made up for one run.
func isTemporary(file string) bool {
	base := path.Base(file)
	if strings.HasPrefix(base, "tmp") || strings.HasSuffix(base, ".tmp") {
		return true
	}
	inTemp := strings.HasPrefix(file, "/tmp/") || strings.HasPrefix(file, "/var/folders/")
	return withoutIDs(base) != base && (inTemp || withoutIDs(strings.TrimSuffix(base, path.Ext(base))) == "")
}

// withoutIDs returns a name less its numbers and generated parts: "api" of "api-7d9f8b6c5-xk2lp". It returns "" for a
// number, a version or a hash.
func withoutIDs(text string) string {
	isSeparator := func(r rune) bool { return !isAlphanumeric(r) }
	var kept []string
	segments := strings.FieldsFunc(text, isSeparator)
	afterHash := false
	for _, segment := range segments {
		if !isID(segment) && !afterHash {
			kept = append(kept, segment)
		}
		afterHash = isID(segment) && len(segment) >= 8 && !strings.Contains(text, segment+".")
	}
	if len(kept) == len(segments) {
		return text
	}
	if first := segments[0]; unicode.IsDigit(rune(first[0])) {
		return "" // 1.0.0-beta, or a UUID
	}
	return strings.Join(kept, "-")
}

// isID tells a number or a generated id from a name with a digit, such as psycopg2, x509, s3 or log4j.
func isID(segment string) bool {
	if !words.HasDigit(segment) {
		return len(segment) >= 8 && strings.Trim(segment, "abcdef") == ""
	}
	digits, runs := 0, 0
	for i, r := range segment {
		if !unicode.IsDigit(r) {
			continue
		}
		digits++
		if i == 0 || !unicode.IsDigit(rune(segment[i-1])) {
			runs++
		}
	}
	isVersion := segment[0] == 'v' && digits == len(segment)-1
	isHex := len(segment) > 3 && strings.Trim(segment, "0123456789abcdef") == ""
	isGenerated := runs > 1 || digits > 3 || strings.HasPrefix(segment, "tmp")
	isNumeric := unicode.IsDigit(rune(segment[0])) || isVersion || isHex
	return isNumeric || isGenerated
}
