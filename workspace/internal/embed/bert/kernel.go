package bert

// Activations are stored a feature a row and a token a lane. A matrix product then
// multiplies a whole row by one weight at a time, which suits SIMD registers and
// reads the weights in the order that the file has them.
const (
	laneCount = 16
	tileRows  = 4 // rows of the result that a kernel keeps in registers
)

type lanes [laneCount]float32

// mulAdd does out[r] += Σ weights[r·stride+k]·in[k]. The length of out is a multiple
// of tileRows, and in is not empty.
func mulAdd(out []lanes, weights []float32, stride int, in []lanes) {
	for r := 0; r < len(out); r += tileRows {
		// The slicing checks the bounds that the assembly relies on.
		rows := weights[r*stride : (r+tileRows-1)*stride+len(in) : len(weights)]
		tile := (*[tileRows]lanes)(out[r:])
		if hasSIMD() {
			tileSIMD(tile, &rows[0], stride, &in[0], len(in))
		} else {
			tilePortable(tile, rows, stride, in)
		}
	}
}

func tilePortable(out *[tileRows]lanes, weights []float32, stride int, in []lanes) {
	w0 := weights[:len(in)]
	w1 := weights[stride:][:len(in)]
	w2 := weights[2*stride:][:len(in)]
	w3 := weights[3*stride:][:len(in)]
	for lane := 0; lane < laneCount-1; lane += 2 {
		var a0, a1, a2, a3, b0, b1, b2, b3 float32
		for k := range in {
			a, b := in[k][lane], in[k][lane+1]
			a0, b0 = a0+w0[k]*a, b0+w0[k]*b
			a1, b1 = a1+w1[k]*a, b1+w1[k]*b
			a2, b2 = a2+w2[k]*a, b2+w2[k]*b
			a3, b3 = a3+w3[k]*a, b3+w3[k]*b
		}
		for r, sums := range [tileRows][2]float32{{a0, b0}, {a1, b1}, {a2, b2}, {a3, b3}} {
			out[r][lane] += sums[0]
			out[r][lane+1] += sums[1]
		}
	}
}
