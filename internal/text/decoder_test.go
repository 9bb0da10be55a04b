package text

import (
	"testing"

	"golang.org/x/text/transform"
)

func TestDecoder(t *testing.T) {
	for saved, want := range map[string]string{
		"":                     "",
		"a":                    "a",
		"caf\xe9":              "caf\xe9",
		"\ufeffok":             "ok",
		"\xff\xfeo\x00k\x00":   "ok",
		"\xfe\xff\x00o\x00k":   "ok",
		"o\x00k\x00":           "ok",
		"\x00o\x00k":           "ok",
		"a torn\x00\x00 write": "a torn\x00\x00 write",
	} {
		got, _, err := transform.String(Decoder([]byte(saved)), saved)
		if got != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", saved, got, err, want)
		}
	}
}
