package semantic

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/search"
)

const noVector = -1

func hit(id string, score, confidence, similarity float64) candidate {
	return candidate{search.Hit{Document: search.Document{ID: id}, Score: score, Confidence: confidence}, similarity, similarity != noVector}
}

func TestBlend(t *testing.T) {
	quoted := hit("quoted", 0.1, 0.8, 0.1)
	quoted.PatternShare = 1
	for name, c := range map[string]struct {
		candidates []candidate
		byWords    int
		want       string // the ids in order, with a ! after a confident one
	}{
		"meaning reorders weak matches":   {[]candidate{hit("a", 0.3, 0.2, 0.1), hit("b", 0.2, 0.1, 0.5)}, 2, "b a"},
		"a strong match by words stays":   {[]candidate{hit("a", 1, 0.9, 0.3), hit("b", 0, 0, 0.5)}, 1, "a! b"},
		"a clear lead is confident":       {[]candidate{hit("a", 0, 0, 0.7), hit("b", 0, 0, 0.4)}, 0, "a! b"},
		"a tie is not":                    {[]candidate{hit("a", 0, 0, 0.7), hit("b", 0, 0, 0.69)}, 0, "a b"},
		"having a vector is no advantage": {[]candidate{hit("a", 0.3, 0.2, noVector), hit("b", 0.2, 0.1, 0.9), hit("c", 0, 0, 0.9)}, 2, "a b c"},
		"a quoted pattern leads":          {[]candidate{quoted, hit("b", 0.1, 0.1, 0.5)}, 2, "quoted! b"},
	} {
		hits := blend(c.candidates, c.byWords)
		slices.SortStableFunc(hits, func(a, b search.Hit) int { return cmp.Compare(b.Score, a.Score) })
		var got []string
		for _, h := range hits {
			if h.Confidence >= search.Confident {
				h.ID += "!"
			}
			got = append(got, h.ID)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestBlendTakesNothingFromAMatchByWords(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		candidates := make([]candidate, 1+dice.IntN(15))
		for i := range candidates {
			candidates[i] = hit("", dice.Float64(), dice.Float64(), 1.2*dice.Float64()-0.2)
			candidates[i].embedded = dice.IntN(12) > 0
		}
		for i, after := range blend(candidates, len(candidates)) {
			before := candidates[i]
			if after.Score < before.Score || after.Confidence < before.Confidence || after.Confidence > 1 {
				t.Fatalf("%+v became %+v", before, after)
			}
			if !before.embedded && after.Similarity != 0 {
				t.Fatalf("a learning with no vector has the similarity %v", after.Similarity)
			}
		}
	}
}
