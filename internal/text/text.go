// Package text shortens text and words counts for people to read. It is the only package that does so, and it does
// no I/O. A shortened text ends in "…", and is never cut inside a character.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const ellipsis = "…"

// Clip shortens s to at most limit characters, the ellipsis included.
func Clip(s string, limit int) string {
	if limit < 1 {
		return ""
	}
	if len(s) <= limit {
		return s
	}
	count, end := 0, 0
	for i := range s {
		if count == limit {
			return s[:end] + ellipsis
		}
		count++
		end = i
	}
	return s
}

// ClipWords is Clip, but ends after a whole word if that keeps more than half of the text that fits.
func ClipWords(s string, limit int) string {
	clipped := Clip(s, limit)
	if clipped == s || clipped == "" {
		return clipped
	}
	kept := len(clipped) - len(ellipsis)
	boundary := strings.LastIndexAny(s[:kept+1], " \t\n,")
	if boundary <= kept/2 {
		return clipped
	}
	return s[:boundary] + ellipsis
}

// ClipBytes shortens s to at most limit bytes and the ellipsis. It is for bounds on memory and storage.
func ClipBytes(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + ellipsis
}

// Squeeze trims s, and replaces each run of white space in it, line breaks included, by one space.
func Squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// OneLine squeezes s and clips it to limit characters.
func OneLine(s string, limit int) string { return Clip(Squeeze(s), limit) }

// Plural words a count of a noun whose plural ends in "s": "1 line", "12,345 lines".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// TrackRecord says how often a fix has worked: "worked 7 of 8 times".
func TrackRecord(worked, failed int) string {
	if worked+failed == 0 {
		return "not tried yet"
	}
	return "worked " + strconv.Itoa(worked) + " of " + Plural(worked+failed, "time")
}

// Number writes 12345 as "12,345".
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}
