package archiver

import (
	"slices"
	"strings"
	"unicode"
)

// Entities returns the names in text that hold a digit, an inner capital, or one of -_./ between letters. A path such as
// pod/ledger-db-2 counts as a whole and by its parts.
func Entities(text string) []string {
	return slices.DeleteFunc(names(text), func(n string) bool { return !isEntity(n) })
}

const joiners = "-_./"

func names(text string) []string {
	found := strings.FieldsFunc(text, func(r rune) bool {
		partOfName := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(joiners, r)
		return !partOfName || setWithoutSpaces(r)
	})
	for i, name := range found {
		found[i] = strings.Trim(name, joiners)
		if strings.Contains(found[i], "/") {
			found = append(found, strings.Split(found[i], "/")...)
		}
	}
	return found
}

// setWithoutSpaces reports whether r is of a script whose words touch the names between them.
func setWithoutSpaces(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func isEntity(name string) bool {
	switch name {
	case "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "FATAL", "OK", "RETAIN", "PROMOTE", "ACTIVE", "e.g", "i.e", "and/or":
		return false // the right shape, but they name nothing
	}
	if !strings.ContainsFunc(name, unicode.IsLetter) {
		return strings.Count(name, ".") == 3 // a number names nothing, unless it is an IP address
	}
	for i, r := range name {
		joinsWords := i > 0 && (unicode.IsUpper(r) || strings.ContainsRune(joiners, r))
		if unicode.IsDigit(r) || joinsWords {
			return true
		}
	}
	return false
}
