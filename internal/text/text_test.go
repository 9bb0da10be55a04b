package text

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestShortening(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Clip("héllo", 5), "héllo"},
		{Clip("héllo", 4), "hél…"},
		{Clip("héllo", 1), "…"},
		{Clip("héllo", 0), ""},
		{ClipWords("disk is full again", 16), "disk is full…"},
		{ClipWords("disk is full again", 13), "disk is full…"},
		{ClipWords("a verylongword", 8), "a veryl…"},
		{ClipBytes("héllo", 2), "h…"},
		{ClipBytes("héllo", 6), "héllo"},
		{OneLine(" disk\r\n\tfull ", 20), "disk full"},
		{Plural(1, "line"), "1 line"},
		{Plural(0, "line"), "0 lines"},
		{Plural(1002003, "line"), "1,002,003 lines"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestClippedTextIsAValidPrefixWithinTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	letters := []rune("ab é,語\n🙂")
	for range 2000 {
		runes := make([]rune, random.IntN(12))
		for i := range runes {
			runes[i] = letters[random.IntN(len(letters))]
		}
		s, limit := string(runes), 1+random.IntN(12)
		for _, got := range []string{Clip(s, limit), ClipWords(s, limit)} {
			isPrefix := utf8.ValidString(got) && strings.HasPrefix(s, strings.TrimSuffix(got, ellipsis))
			if !isPrefix || utf8.RuneCountInString(got) > limit || (got == s) != (len(runes) <= limit) {
				t.Fatalf("%q in %d: got %q", s, limit, got)
			}
		}
	}
}
