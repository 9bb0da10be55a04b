package bert

import (
	"math"
	"sync"
)

// A panel holds the states of up to 16 neighbouring tokens, one token a lane.
// Only attention looks beyond its own panel, so panels run side by side.
type panel struct {
	first, count int // the tokens it holds
	state, query [Width]lanes
}

// A pass is the working memory for one text.
type pass struct {
	tokens int
	panels [MaxTokens / laneCount]panel
	// Each is laid out so that attention reads it along rows, as mulAdd needs.
	keys   [MaxTokens * Width]float32 // a row for each token
	values [Width * valueStride]float32
}

// valueStride is a row of values. A power of two would crowd the rows into few cache sets.
const valueStride = MaxTokens + laneCount

// A scratch is the working memory of one goroutine.
type scratch struct {
	mixed  [Width]lanes
	inner  [innerWidth]lanes
	scores [MaxTokens]lanes
}

var (
	passes    = sync.Pool{New: func() any { return new(pass) }}
	scratches = sync.Pool{New: func() any { return new(scratch) }}
)

func (m *Model) forward(ids []int32, threads int) []float32 {
	run := passes.Get().(*pass)
	defer passes.Put(run)
	run.tokens = len(ids)
	panels := run.panels[:(len(ids)+laneCount-1)/laneCount]
	for i := range panels {
		m.lookUp(&panels[i], ids, i*laneCount)
	}
	for i := range m.layers {
		l := &m.layers[i]
		eachPanel(panels, threads, func(p *panel, s *scratch) { l.project(run, p, s) })
		eachPanel(panels, threads, func(p *panel, s *scratch) {
			l.attend(run, p, s)
			l.feedForward(p, s)
		})
	}
	mean := make([]float32, Width)
	for i := range panels {
		for feature := range mean {
			for _, x := range panels[i].state[feature][:panels[i].count] {
				mean[feature] += x / float32(len(ids))
			}
		}
	}
	return mean
}

func eachPanel(panels []panel, threads int, step func(*panel, *scratch)) {
	share := func(first int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		for i := first; i < len(panels); i += threads {
			step(&panels[i], s)
		}
	}
	var others sync.WaitGroup
	for first := 1; first < min(threads, len(panels)); first++ {
		others.Go(func() { share(first) })
	}
	share(0)
	others.Wait()
}

// lookUp fills a panel with the embeddings of the tokens from first on.
func (m *Model) lookUp(p *panel, ids []int32, first int) {
	p.first = first
	p.count = min(laneCount, len(ids)-first)
	clear(p.state[:])
	for lane := range p.count {
		word, position := m.words[int(ids[first+lane])*Width:], m.positions[(first+lane)*Width:]
		for feature := range Width {
			p.state[feature][lane] = word[feature] + position[feature] + m.segments[feature]
		}
	}
	m.norm.apply(p.state[:])
}

// project computes the panel's queries, and shares its keys and values.
func (l *layer) project(run *pass, p *panel, s *scratch) {
	l.query.set(p.query[:], p.state[:])
	l.key.set(s.mixed[:], p.state[:])
	for lane := range laneCount {
		key := run.keys[(p.first+lane)*Width:][:Width]
		for feature := range key {
			key[feature] = s.mixed[feature][lane]
		}
	}
	l.value.set(s.mixed[:], p.state[:])
	for feature := range Width {
		copy(run.values[feature*valueStride+p.first:], s.mixed[feature][:])
	}
}

func (l *layer) attend(run *pass, p *panel, s *scratch) {
	// Scores past the last token are computed to fill a tile, and never read.
	tiled := s.scores[:(run.tokens+tileRows-1)/tileRows*tileRows]
	scores := s.scores[:run.tokens]
	clear(s.mixed[:])
	for head := 0; head < Width; head += headWidth {
		clear(tiled)
		mulAdd(tiled, run.keys[head:], Width, p.query[head:head+headWidth])
		totals := exponentiate(scores, float32(1/math.Sqrt(headWidth)))
		mixed := s.mixed[head : head+headWidth]
		mulAdd(mixed, run.values[head*valueStride:], valueStride, scores)
		for i := range mixed {
			for lane := range laneCount {
				mixed[i][lane] /= totals[lane]
			}
		}
	}
	l.merge.add(p.state[:], s.mixed[:])
	l.attentionNorm.apply(p.state[:])
}

func (l *layer) feedForward(p *panel, s *scratch) {
	l.expand.set(s.inner[:], p.state[:])
	gelu(s.inner[:])
	l.shrink.add(p.state[:], s.inner[:])
	l.outputNorm.apply(p.state[:])
}
