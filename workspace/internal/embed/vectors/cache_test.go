package vectors

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/memkeep/memkeep/schema"
)

func keyOf(n int) schema.Key { return schema.Key{byte(n), byte(n >> 8), byte(n >> 16)} }

func valuesOf(n, width int) []float32 {
	random, values := rand.New(rand.NewPCG(uint64(n), 1)), make([]float32, width)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func put(t testing.TB, c Cache, from, to int) {
	batch := map[schema.Key]Vector{}
	for n := from; n < to; n++ {
		batch[keyOf(n)] = New(valuesOf(n, 384))
	}
	if err := c.Put(batch); err != nil {
		t.Error(err)
	}
}

// held returns the numbers in a cache, and checks that each has its own vector.
func held(t *testing.T, c Cache) map[int]bool {
	numbers := map[int]bool{}
	for key, v := range c.All() {
		n := int(key[0]) | int(key[1])<<8
		numbers[n] = true
		if !bytes.Equal(v, New(valuesOf(n, 384))) {
			t.Errorf("vector %d changed", n)
		}
	}
	return numbers
}

func TestRoundingKeepsTheCosine(t *testing.T) {
	for _, width := range []int{15, 16, 35, 384, MaxWidth} {
		a, b := valuesOf(1, width), valuesOf(2, width)
		var ab, aa, bb float64
		for i := range a {
			b[i] += a[i]
			ab, aa, bb = ab+float64(a[i]*b[i]), aa+float64(a[i]*a[i]), bb+float64(b[i]*b[i])
		}
		if got, want := New(a).Cosine(New(b)), ab/math.Sqrt(aa*bb); math.Abs(got-want) > 0.004 {
			t.Errorf("width %d: cosine %f, want %f", width, got, want)
		}
	}
	for _, other := range []Vector{nil, New([]float32{0, 0}), New([]float32{1, 1, 1})} {
		if got := New([]float32{1, 1}).Cosine(other); got != 0 {
			t.Errorf("cosine to %v is %f", other, got)
		}
	}
}

func TestWritersSideBySideLoseNothing(t *testing.T) {
	c := Cache(filepath.Join(t.TempDir(), "new"))
	var writers sync.WaitGroup
	for w := range 4 {
		writers.Go(func() {
			for n := w * 60; n < (w+1)*60; n += 2 {
				put(t, c, n, n+2)
			}
		})
	}
	writers.Wait()
	put(t, c, 0, 1)
	if got := len(held(t, c)); got != 240 {
		t.Errorf("%d of 240 vectors are left", got)
	}
	if got := len(c.list(segmentExt)); got > maxSegments {
		t.Errorf("%d segments were not merged", got)
	}
}

func TestDamageCostsOnlyWhatItTouches(t *testing.T) {
	for name, test := range map[string]struct {
		damage func([]byte) []byte
		left   int
	}{
		"flipped bit":    {func(b []byte) []byte { b[len(b)/2] ^= 1; return b }, 999},
		"cut short":      {func(b []byte) []byte { return b[:len(b)-1] }, 999},
		"zeroed end":     {func(b []byte) []byte { clear(b[len(b)-500:]); return b }, 998},
		"empty":          {func([]byte) []byte { return nil }, 0},
		"another format": {func(b []byte) []byte { b[len(magic)-1]++; return b }, 0},
		"absurd width":   {func(b []byte) []byte { b[headerSize-1] = 0xff; return b }, 0},
	} {
		c := Cache(t.TempDir())
		put(t, c, 0, 1000)
		path := c.list(segmentExt)[0]
		content, _ := os.ReadFile(path)
		if err := os.WriteFile(path, test.damage(content), 0o600); err != nil {
			t.Fatal(err)
		}
		put(t, c, 1000, 1001)
		if got := len(held(t, c)); got != test.left+1 {
			t.Errorf("%s: %d vectors are left, want %d", name, got, test.left+1)
		}
	}
}

func TestASuspendedMergeBringsNothingBack(t *testing.T) {
	c := Cache(t.TempDir())
	put(t, c, 0, 5)
	put(t, c, 3, 8)
	put(t, c, 8, 9)
	suspended := c.open()
	defer closeAll(suspended)
	if err := c.Drop(func(k schema.Key) bool { return k == keyOf(4) }); err != nil {
		t.Fatal(err)
	}
	if err := c.rewrite(suspended, func(schema.Key) bool { return false }); err == nil {
		t.Error("the merge did not give way")
	}
	if got := held(t, c); len(got) != 8 || got[4] || len(c.list(draftExt)) > 0 {
		t.Errorf("the cache holds %v and the drafts %v", got, c.list(draftExt))
	}
}

func TestDropErasesASegmentThatItCannotRead(t *testing.T) {
	c := Cache(t.TempDir())
	put(t, c, 0, 5)
	path := c.list(segmentExt)[0]
	later, _ := os.ReadFile(path)
	later[len(magic)-1]++
	if err := os.WriteFile(path, later, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := c.Drop(func(k schema.Key) bool { return k == keyOf(4) }); err != nil || len(c.list(segmentExt)) > 0 {
		t.Errorf("got %v, and %v are left", err, c.list(segmentExt))
	}
}

func BenchmarkScan100k(b *testing.B) {
	c := Cache(b.TempDir())
	put(b, c, 0, 100_000)
	query := New(valuesOf(0, 384))
	for b.Loop() {
		for _, v := range c.All() {
			query.Cosine(v)
		}
	}
}
