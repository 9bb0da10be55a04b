package text

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decoder returns what turns a file into UTF-8 with no byte order mark. Sample is the start of the file. It serves only
// to know UTF-16 that has no mark, by a zero in every other byte. Any other text with no mark passes unchanged.
func Decoder(sample []byte) transform.Transformer {
	var zeros [2]int // at even and at odd offsets
	for i, c := range sample {
		if c == 0 {
			zeros[i%2]++
		}
	}
	many, few := max(1, len(sample)*3/10), len(sample)/50
	var unmarked transform.Transformer = transform.Nop
	switch {
	case zeros[1] > many && zeros[0] <= few:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case zeros[0] > many && zeros[1] <= few:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return unicode.BOMOverride(unmarked)
}
