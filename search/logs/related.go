package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/match"
)

// Each kind of evidence makes a learning related by itself from these values.
const (
	relatedByLikeness = 0.55
	relatedBySearch   = 0.5
	relatedByMeaning  = 0.5
)

// relate fills the Related learnings of the cause, from those that a search by words has found and those near in meaning.
func (r *Report) relate(matcher *match.Matcher, memory Memory, candidates []Candidate) error {
	cause := r.Cause()
	if memory.SearchByMeaning != nil {
		near, err := memory.SearchByMeaning(strings.Join(r.messages(cause), "\n"))
		if err != nil {
			return err
		}
		candidates = withOthers(candidates, near)
	}
	var related []Candidate
	for _, j := range r.judge(matcher, cause, candidates) {
		strength := j.relatedness()
		isShown := slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return hasFix(c.Fixes, j.ID) })
		if strength >= 1 && !isShown {
			j.Confidence = match.Sure * strength / (strength + 1) // always less than a known fix has
			related = append(related, j.Candidate)
		}
	}
	slices.SortStableFunc(related, func(a, b Candidate) int { return cmp.Compare(b.Confidence, a.Confidence) })
	cause.Related = firstFixes(related)
	for i, fix := range cause.Related {
		cause.Related[i].Confidence = rounded(fix.Confidence)
	}
	return nil
}

// withOthers adds to the candidates for the words of the cause those of another search, and what that knows of their meaning.
func withOthers(byWords, others []Candidate) []Candidate {
	for _, c := range others {
		if i := slices.IndexFunc(byWords, func(other Candidate) bool { return other.ID == c.ID }); i >= 0 {
			byWords[i].Similarity = max(byWords[i].Similarity, c.Similarity)
			continue
		}
		c.Confidence = 0
		byWords = append(byWords, c)
	}
	return byWords
}

// relatedness is 1 or more for a learning that is worth showing.
func (j judged) relatedness() float64 {
	return max(j.alike/relatedByLikeness, j.Confidence/relatedBySearch, j.Similarity/relatedByMeaning)
}
