package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/memkeep/memkeep/search/internal/rank"
	"github.com/memkeep/memkeep/search/internal/segments"
)

// Confident is the confidence from which a hit is probably the answer.
const Confident = 0.5

// outclassed is the share of the best score below which a doubtful hit is only clutter.
const outclassed = 0.25

// Hit is a learning that matches a query.
type Hit struct {
	Document
	// Score orders the hits of one query. A full match has about 1, however long the query is.
	Score float64
	// Confidence is the strength of the match from 0 to 1, comparable between queries.
	Confidence float64
	// PatternShare is how much of the learning's pattern the query holds, from 0 to 1. Rare words count most.
	// For a learning with Errors it is the highest share of the pattern or of one of them.
	PatternShare float64
	// Terms are the terms that matched, for [Marks].
	Terms []string
	// Similarity is how alike the query and the learning are in meaning, up to 1. It is 0 unless a [Query.Rerank] sets it.
	Similarity float64
}

// judge turns the candidates of one query into hits.
type judge struct {
	ranker *rank.Ranker
	rival  float64 // the best score of a learning about something else than the best one
}

func (j *judge) all(docs []Document) map[string]Hit {
	matches := make([]rank.Match, len(docs))
	best := 0
	for i, doc := range docs {
		matches[i] = j.ranker.Match(doc.text())
		if matches[i].Score > matches[best].Score {
			best = i
		}
	}
	// Another fix for the same pattern, or another version of a fix, casts no doubt on the best.
	for i, doc := range docs {
		if doc.Pattern != docs[best].Pattern && doc.SupersededBy == "" && doc.ID != docs[best].SupersededBy {
			j.rival = max(j.rival, matches[i].Score)
		}
	}
	var hits []Hit
	for i, doc := range docs {
		hit := j.hit(doc, matches[i])
		worthListing := hit.Confidence > 0 && hit.Score >= outclassed*matches[best].Score
		if hit.Confidence >= Confident || worthListing {
			hits = append(hits, hit)
		}
	}
	LiftConfident(hits, 0)
	return byID(hits)
}

// LiftConfident raises the score of each confident hit whose PatternShare is at least minShare to just above that of
// every doubtful hit. The lifted hits keep their order. A short pattern that a long error quotes may otherwise score
// less than a text that shares many words with the error by chance. A [Query.Rerank] that changes scores can call it.
func LiftConfident(hits []Hit, minShare float64) {
	doubtful := 0.0
	for _, hit := range hits {
		if hit.Confidence < Confident {
			doubtful = max(doubtful, hit.Score)
		}
	}
	for i, hit := range hits {
		if hit.Confidence >= Confident && hit.PatternShare >= minShare {
			hits[i].Score = max(hit.Score, doubtful+hit.Score/1000)
		}
	}
}

func (j *judge) hit(doc Document, m rank.Match) Hit {
	return Hit{
		Document:     doc,
		Score:        m.Score,
		Confidence:   j.ranker.Confidence(m, j.rival),
		PatternShare: m.PatternShare,
		Terms:        m.Terms,
	}
}

func byID(hits []Hit) map[string]Hit {
	keyed := make(map[string]Hit, len(hits))
	for _, hit := range hits {
		keyed[hit.ID] = hit
	}
	return keyed
}

func inOrder(hits map[string]Hit) []Hit {
	return slices.SortedFunc(maps.Values(hits), func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Distance, b.Distance), segments.NewerFirst(a.record(), b.record()))
	})
}
