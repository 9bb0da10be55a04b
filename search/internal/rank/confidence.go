package rank

import "math"

const (
	// evenOdds is the strength at which a match is as likely right as wrong.
	evenOdds = 0.43
	// A query that outweighs shortQuery unique words is a paste, of which no learning holds
	// all. The share that is expected of a match falls with this power of its weight.
	shortQuery = 3
	pasteRoom  = 0.25
	// A match keeps tiedShare of its strength beside an equal rival, and all of it when it leads by clearLead.
	tiedShare = 0.55
	clearLead = 0.5
	// specificPattern is the weight from which a pattern names one problem. One word never reaches it.
	specificPattern = 1.5
	// noise is the confidence below which a match is chance.
	noise = 0.01
)

// Confidence turns a match into a number from 0 to 1 that means the same for
// every query and every size of memory. The rival is the score of the best
// match that is about something else than the best one. 0 means no match.
func (r *Ranker) Confidence(m Match, rival float64) float64 {
	if m.Score == 0 {
		return 0
	}
	lead := max(0, 1-rival/m.Score)
	strength := m.Score * math.Pow(max(1, r.weight/r.unique/shortQuery), pasteRoom)
	strength *= tiedShare + (1-tiedShare)*min(1, lead/clearLead)
	confidence := max(strength*strength/(strength*strength+evenOdds*evenOdds), m.containment)
	if confidence < noise {
		return 0
	}
	return confidence
}

// containment is the confidence due to a pattern that holds the whole query, or that the query quotes.
// Neither is any less of a match because other learnings match too.
func (r *Ranker) containment(query queryFit, pattern patternFit) float64 {
	holdsQuery := math.Pow(query.shareInPattern, 4) * (0.55 + 0.45*pattern.share)
	// In a large memory, a few words of middling rarity are specific enough.
	specific := min(1, pattern.weight/(specificPattern*min(r.unique, 4)), float64(pattern.terms)/2)
	quoted := math.Pow(pattern.share, 4) * pattern.order * specific * specific * (0.6 + 0.3*query.share)
	return max(holdsQuery, quoted)
}
