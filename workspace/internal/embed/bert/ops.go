package bert

import (
	"math"
	"sync"
)

// A linear layer has a row of weights and a bias for each output.
type linear struct{ weights, bias []float32 }

func (l linear) set(out, in []lanes) {
	clear(out)
	l.add(out, in)
}

// add adds the layer's result to out, which makes a residual connection free.
func (l linear) add(out, in []lanes) {
	for i, bias := range l.bias {
		row := &out[i]
		for lane := range row {
			row[lane] += bias
		}
	}
	mulAdd(out, l.weights, len(in), in)
}

type layerNorm struct{ scale, bias []float32 }

func (n layerNorm) apply(x []lanes) {
	const epsilon = 1e-12
	var mean, spread lanes
	share := 1 / float32(len(x))
	for i := range x {
		for lane, v := range &x[i] {
			mean[lane] += v * share
		}
	}
	for i := range x {
		for lane, v := range &x[i] {
			spread[lane] += (v - mean[lane]) * (v - mean[lane])
		}
	}
	for lane, sum := range spread {
		spread[lane] = float32(1 / math.Sqrt(float64(sum*share)+epsilon))
	}
	for i := range x {
		row := &x[i]
		scale, bias := n.scale[i], n.bias[i]
		for lane, v := range row {
			row[lane] = (v-mean[lane])*spread[lane]*scale + bias
		}
	}
}

// exponentiate is a softmax of scale·x down each lane, short of the division: it
// returns the totals, since what the scores are used on is smaller to divide.
func exponentiate(x []lanes, scale float32) (totals lanes) {
	top := x[0]
	for i := range x {
		for lane, v := range &x[i] {
			if v > top[lane] {
				top[lane] = v
			}
		}
	}
	falling := negativeExp()
	for i := range x {
		row := &x[i]
		for lane, v := range row {
			v = falling.at((top[lane] - v) * scale)
			row[lane] = v
			totals[lane] += v
		}
	}
	return totals
}

// gelu is x·Φ(x), written as max(x, 0) − |x|·Φ(−|x|) to need no branch on the sign.
func gelu(x []lanes) {
	tail := geluTail()
	for i := range x {
		row := &x[i]
		for lane, v := range row {
			size := math.Float32frombits(math.Float32bits(v) &^ (1 << 31))
			row[lane] = (v+size)/2 - tail.at(size)
		}
	}
}

// A curve tabulates a function that has died away by 16, to within 1e-5. The
// network needs millions of values a text, for which package math is too slow.
type curve [curvePoints]struct{ value, slope float32 }

const (
	curvePoints = 2048
	curveSteps  = curvePoints / 16 // points to a unit
)

var (
	negativeExp = sync.OnceValue(func() *curve {
		return tabulate(func(x float64) float64 { return math.Exp(-x) })
	})
	geluTail = sync.OnceValue(func() *curve {
		return tabulate(func(x float64) float64 { return x * math.Erfc(x/math.Sqrt2) / 2 })
	})
)

func tabulate(f func(float64) float64) *curve {
	c := new(curve)
	for i := range curvePoints - 1 { // the last point stays 0
		here, next := f(float64(i)/curveSteps), f(float64(i+1)/curveSteps)
		if next < 1e-12 { // nearer to 0 lie the denormals, on which processors crawl
			break
		}
		c[i].value = float32(here)
		c[i].slope = float32(next - here)
	}
	return c
}

// at interpolates the function at x ≥ 0.
func (c *curve) at(x float32) float32 {
	x *= curveSteps
	i := min(uint32(int32(x)), curvePoints-1)
	return c[i].value + c[i].slope*(x-float32(int32(i)))
}
