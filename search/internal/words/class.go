package words

import (
	"unicode"
	"unicode/utf8"
)

// class is the part that a character plays in a word.
type class uint8

const (
	separator class = iota
	lower           // also the letters of scripts that have no case
	upper
	digit
	accent   // belongs to the character before it
	unspaced // Chinese, Japanese, Korean, Thai and their like
)

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// classAt returns the class and the size of the character at text[i].
func classAt(text string, i int) (class, int) {
	switch b := text[i]; {
	case 'a' <= b && b <= 'z':
		return lower, 1
	case 'A' <= b && b <= 'Z':
		return upper, 1
	case isDigit(b):
		return digit, 1
	case b < utf8.RuneSelf:
		return separator, 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classOf(r), size
}

func classOf(r rune) class {
	switch {
	case unicode.IsMark(r), r == 'ﾞ', r == 'ﾟ':
		return accent
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r):
		return separator
	case r == 'ー', r == 'ｰ', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	}
	return lower
}
