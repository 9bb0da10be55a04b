package bert

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordRunes is the length above which WordPiece calls a word unknown.
const maxWordRunes = 100

// A tokenizer is BERT's uncased WordPiece. Unlike the Python one, it reads
// "[SEP]" and the other markers in a text as text.
type tokenizer struct {
	ids                 map[string]int32
	size                int
	start, end, unknown int32
}

// newTokenizer reads a vocabulary of one piece a line, numbered from 0.
func newTokenizer(vocabulary string) (*tokenizer, error) {
	t := &tokenizer{ids: make(map[string]int32, strings.Count(vocabulary, "\n"))}
	for line := range strings.Lines(vocabulary) {
		t.ids[strings.TrimRight(line, "\r\n")] = int32(t.size)
		t.size++
	}
	for marker, id := range map[string]*int32{"[CLS]": &t.start, "[SEP]": &t.end, "[UNK]": &t.unknown} {
		var ok bool
		*id, ok = t.ids[marker]
		if !ok {
			return nil, fmt.Errorf("the vocabulary lacks %s", marker)
		}
	}
	return t, nil
}

// encode returns at most limit ids, the two markers included. It reads no more
// of the text than those need.
func (t *tokenizer) encode(text string, limit int) []int32 {
	ids := []int32{t.start}
	for word := range words(text) {
		ids = t.appendPieces(ids, word)
		if len(ids) >= limit-1 {
			ids = ids[:limit-1]
			break
		}
	}
	return append(ids, t.end)
}

// appendPieces splits a word greedily into the longest known pieces.
func (t *tokenizer) appendPieces(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > maxWordRunes {
		return append(ids, t.unknown)
	}
	before, prefix := len(ids), ""
	for word != "" {
		piece := prefix + word
		id, known := t.ids[piece]
		for !known {
			piece = piece[:len(piece)-1]
			if len(piece) == len(prefix) {
				return append(ids[:before], t.unknown)
			}
			id, known = t.ids[piece]
		}
		ids = append(ids, id)
		word = word[len(piece)-len(prefix):]
		prefix = "##"
	}
	return ids
}

// words splits at white space, and around each punctuation mark and ideograph.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var word []byte
		flush := func() bool {
			done := string(word)
			word = word[:0]
			return done == "" || yield(done)
		}
		for r := range folded(text) {
			switch {
			case unicode.IsSpace(r):
				if !flush() {
					return
				}
			case isPunctuation(r) || unicode.Is(ideographs, r):
				if !flush() || !yield(string(r)) {
					return
				}
			default:
				word = utf8.AppendRune(word, r)
			}
		}
		flush()
	}
}

// folded yields the text in lower case, without accents and control characters.
func folded(text string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for _, whole := range text {
			if isControl(whole) {
				continue
			}
			for _, r := range norm.NFD.String(string(whole)) {
				if !unicode.Is(unicode.Mn, r) && !yield(unicode.ToLower(r)) {
					return
				}
			}
		}
	}
}

func isControl(r rune) bool {
	if r == '\t' || r == '\n' || r == '\r' {
		return false
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isPunctuation counts the ASCII symbols too, as BERT does.
func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// ideographs are the CJK blocks that BERT was trained to split, which are fewer than unicode.Han.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
