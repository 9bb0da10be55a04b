package words_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/search/internal/words"
)

func terms(text string) string {
	var all []string
	new(words.Analyzer).Scan(text, func(token words.Token) { all = append(all, token.Term) })
	return strings.Join(all, " ")
}

func TestScan(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "",
		"?! --":                  "",
		"Locking, locked":        "lock lock",
		"OOMKilled":              "oom kill oomkil",
		"nullPointer":            "null pointer nullpoint",
		"load_user":              "load user",
		"utf8":                   "utf 8 utf8",
		"URLs":                   "url",
		"v2.9.10 ok":             "v 2 v2 9 10 2.9.10 ok",
		"main.go":                "main go",
		"pod's log":              "pod log",
		"3fa85f64a1b2":           "3fa85f64a1b2",
		"\x1b[1;31mred\x1b[0m":   "red",
		"Café ＣＡＦＥ\u0301":        "cafe cafe",
		"空间不":                    "空 间 空间 不 间不",
		"bad\xffbyte":            "bad byte",
		strings.Repeat("z", 100): strings.Repeat("z", 64),
	} {
		if got := terms(text); got != want {
			t.Errorf("%q has the terms %q, want %q", text, got, want)
		}
	}
}

func TestAScriptOfItsOwnIsStemmed(t *testing.T) {
	for _, forms := range [][]string{
		{"ошибка", "Ошибки", "ошибкой"},
		{"новый", "новая", "новыи\u0306"},
		{"жёсткий", "жесткого"},
		{"الخادم", "خادم"},
		{"பிழை", "பிழைகள்"},
	} {
		for _, form := range forms[1:] {
			if terms(form) != terms(forms[0]) {
				t.Errorf("%s is %s, but %s is %s", forms[0], terms(forms[0]), form, terms(form))
			}
		}
	}
}

func TestDetect(t *testing.T) {
	for text, want := range map[string]string{
		"Die Verbindung wurde abgelehnt":                       "de",
		"connection refused by the host: den Dienst neu laden": "de",
		"les certificats sont expirés":                         "fr", //nolint:misspell // French
		"no se puede abrir el archivo":                         "es",
		"tjenesten starter ikke":                               "da no",
		"Pod OOMKilled in /var/de/la":                          "",
		"the café menu is served as mojibake to all of them":   "",
		"DES keys rejected":                                    "",
		strings.Repeat("node ", 30) + "el capitan":             "",
		"ошибка подключения":                                   "",
		"":                                                     "",
	} {
		var codes []string
		for _, l := range words.Detect(text) {
			codes = append(codes, l.Code)
		}
		if got := strings.Join(codes, " "); got != want {
			t.Errorf("%q is taken for %q, want %q", text, got, want)
		}
	}
}

// Whatever the text, each token has a term and lies inside it, no stemmer fails, and an Analyzer's memory changes nothing.
func TestAnyTextGivesSoundTokens(t *testing.T) {
	alphabets := []string{
		"aeiouylnrstdgkmzäöüßéèçğışțăåøő'İ",
		"aB1._- \x1b[m\u0301空ー\ufffd",
		"аеиоуыяюйёвнстлмщь",
		"الوينتهةمكفبسأإءًَّـﷺ",
		"அகஙசடதநபமயரலவளனாிீுூெேைொோ்",
	}
	dice := rand.New(rand.NewPCG(1, 2))
	var reused words.Analyzer
	for range 3000 {
		letters := []rune(alphabets[dice.IntN(len(alphabets))])
		picked := make([]rune, 1+dice.IntN(1+dice.IntN(50)))
		for i := range picked {
			picked[i] = letters[dice.IntN(len(letters))]
		}
		text := string(picked)
		var first, again []words.Token
		new(words.Analyzer).Scan(text, func(token words.Token) { first = append(first, token) })
		reused.Scan(text, func(token words.Token) { again = append(again, token) })
		if !slices.Equal(first, again) {
			t.Fatalf("%q gives %v, and later %v", text, first, again)
		}
		for _, token := range first {
			inside := 0 <= token.Start && token.Start < token.End && token.End <= len(text)
			if token.Term == "" || !inside {
				t.Fatalf("%q gives %+v", text, token)
			}
		}
		for _, l := range words.Languages {
			if words.HasEndings(text) && l.Stem(text) == "" {
				t.Fatalf("%q has no stem in %s", text, l.Code)
			}
		}
	}
}
