package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/line"
	"github.com/memkeep/memkeep/search/logs/internal/mask"
	"github.com/memkeep/memkeep/search/logs/internal/match"
)

// Each kind of evidence makes a learning related by itself from these values.
const (
	relatedByLikeness = 0.55
	relatedBySearch   = 0.5
	relatedByMeaning  = 0.52 // below this, learnings about other things rise much faster than right ones
)

// relate fills the Related learnings of the cause, from those that a search by words has found and those near in meaning.
func (r *Report) relate(matcher *match.Matcher, memory Memory, candidates []Candidate) error {
	cause := r.Cause()
	if memory.SearchByMeaning != nil {
		near, err := memory.SearchByMeaning(r.passage(cause))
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

// passage returns the words of the cause and the sentences around it. Those often say what was being done, and what to
// do, which is how a learning in other words tells of it.
func (r *Report) passage(cause *Cluster) string {
	const linesBefore, linesAfter, fewestSpaces = 6, 8, 3
	own := strings.Join(r.messages(cause), "\n")
	sentences := []string{own}
	for _, l := range r.keptAround(r.cause.Number, linesBefore, linesAfter) {
		words := r.options.Redact(text.ClipWords(l.Words(), mask.MaxMessage))
		isStack := l.Shape == line.Frame || l.Shape == line.Traceback
		if !isStack && strings.Count(words, " ") >= fewestSpaces && !strings.Contains(own, words) {
			sentences = append(sentences, words)
		}
	}
	return strings.Join(sentences, "\n")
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
