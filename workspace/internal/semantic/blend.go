package semantic

import (
	"slices"

	"github.com/memkeep/memkeep/search"
)

// The similarity in meaning is added to the score by words. Both have a fixed scale, so a strong match of either kind
// counts for more than a weak one, which a fusion of ranks would lose.
const (
	// similarityWeight lies in the middle of a plateau: 0.5 to 1 rank equally well.
	similarityWeight = 0.7
	// minSimilarity is what a learning must pass to be found by meaning alone.
	minSimilarity = 0.3
	// topHits is how many of the best hits by words need vectors before meaning may reorder them.
	topHits = 10
	// quotedShare is the share of a pattern from which a query quotes it.
	quotedShare = 0.95
)

// A candidate is a hit by words, perhaps an empty one, with its similarity to the query if it is embedded.
type candidate struct {
	search.Hit
	similarity float64
	embedded   bool
}

// blend gives each candidate one score and one confidence. The first byWords are the hits by words, in their order.
func blend(candidates []candidate, byWords int) []search.Hit {
	top := candidates[:min(byWords, topHits)]
	// Having a vector must be no advantage, so until the top hits all have one, meaning only adds results after them.
	partial := slices.ContainsFunc(top, func(c candidate) bool { return !c.embedded })
	runnerUp := secondSimilarity(candidates)
	hits := make([]search.Hit, len(candidates))
	for i, c := range candidates {
		if c.embedded {
			c.Similarity = max(0, c.similarity)
		}
		switch {
		case partial && i < byWords:
			c.similarity = 1
		case partial: // its rivals are unknown, so it has no lead
			c.Confidence = max(c.Confidence, confidenceByMeaning(c.similarity, 0))
		case !c.embedded:
			c.similarity = meanSimilarity(top)
		case c.similarity > minSimilarity:
			lead := max(0, c.similarity-runnerUp)
			c.Confidence = max(c.Confidence, confidenceByMeaning(c.similarity, lead))
		}
		c.Score += similarityWeight * max(0, c.similarity)
		hits[i] = c.Hit
	}
	// A long paste means much else than the one line in it that matters.
	search.LiftConfident(hits, quotedShare)
	return hits
}

// secondSimilarity returns the second highest similarity, or 0.
func secondSimilarity(candidates []candidate) float64 {
	var best, second float64
	for _, c := range candidates {
		if c.embedded {
			second = max(second, min(best, c.similarity))
			best = max(best, c.similarity)
		}
	}
	return second
}

func meanSimilarity(candidates []candidate) float64 {
	mean := 0.0
	for _, c := range candidates {
		mean += c.similarity / float64(len(candidates))
	}
	return mean
}

// confidenceByMeaning is on the scale of the confidence by words, where 0.5 is even odds. Texts on one subject all
// resemble each other, so what counts besides the similarity is the lead over the next best.
func confidenceByMeaning(similarity, lead float64) float64 {
	const (
		unrelated = 0.2
		evenOdds  = 0.35
		clearLead = 0.15
		tiedShare = 0.4
	)
	strength := (similarity - unrelated) * (tiedShare + (1-tiedShare)*min(1, lead/clearLead))
	return strength * strength / (strength*strength + evenOdds*evenOdds)
}
