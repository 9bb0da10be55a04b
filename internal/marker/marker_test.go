package marker_test

import (
	"testing"

	"github.com/memkeep/memkeep/internal/marker"
)

func TestCut(t *testing.T) {
	for _, c := range []struct {
		text, rest string
		want       marker.Set
	}{
		{"fix <!-- RETAIN: audit -->", "fix", marker.Set{Retain: true, Reason: "audit"}},
		{"<!--promote--> fix", " fix", marker.Set{Promote: true}},
		{"a <!-- ACTIVE --> b\nc <!-- ACTIVE -->", "a b\nc", marker.Set{Active: 2}},
		{"`code` <!-- RETAIN --> `more`", "`code` `more`", marker.Set{Retain: true}},
		{"a stray ` <!-- RETAIN -->", "a stray `", marker.Set{Retain: true}},
		{"it`s\n<!-- RETAIN -->\nit`s", "it`s\n\nit`s", marker.Set{Retain: true}},
		{"a stray <!-- and <!-- PROMOTE -->", "a stray <!-- and", marker.Set{Promote: true}},
		{"```\ncode\n```\n<!-- RETAIN -->", "```\ncode\n```\n", marker.Set{Retain: true}},
		{"```code``` <!-- RETAIN -->", "```code```", marker.Set{Retain: true}},
		{"<!-- RETAIN: see `a` -->", "", marker.Set{Retain: true, Reason: "see `a`"}},
	} {
		if rest, got := marker.Cut(c.text); rest != c.rest || got != c.want {
			t.Errorf("Cut(%q) = %q, %+v; want %q, %+v", c.text, rest, got, c.rest, c.want)
		}
	}
}

func TestQuotedMarkersAndOtherCommentsStay(t *testing.T) {
	for _, text := range []string{
		"write `<!-- RETAIN -->` to keep a note",
		"write ``a ` and <!-- PROMOTE -->`` there",
		"`<!--` opens it, as in `<!-- ACTIVE -->`",
		"example:\n```html\n<!-- RETAIN -->\n```",
		"example:\r\n  ~~~\r\n  <!-- RETAIN -->\r\n  ~~~\r\n",
		"````\n```\n<!-- RETAIN -->\n```\n````",
		"```\n<!-- RETAIN -->",
		"<!-- RETAINED --> <!-- a note -->",
		"<!-- RETAIN",
	} {
		if rest, got := marker.Cut(text); rest != text || got != (marker.Set{}) {
			t.Errorf("Cut(%q) = %q, %+v", text, rest, got)
		}
	}
}
