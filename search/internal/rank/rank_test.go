package rank_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/search/internal/rank"
	"github.com/memkeep/memkeep/search/internal/segments"
	"github.com/memkeep/memkeep/search/internal/words"
)

func indexOf(t *testing.T, texts ...rank.Text) *segments.Set {
	t.Helper()
	var analyzer words.Analyzer
	entries := make([]segments.Entry, len(texts))
	for i, text := range texts {
		entries[i].ID = strconv.Itoa(i)
		entries[i].Terms, entries[i].Length = text.Count(&analyzer)
		entries[i].Stems = text.Stems(&analyzer)
	}
	set := new(segments.Set)
	t.Cleanup(set.Close)
	if err := set.Add(entries); err != nil {
		t.Fatal(err)
	}
	return set
}

func rankerOf(t *testing.T, set *segments.Set, query string, leniency rank.Leniency) *rank.Ranker {
	t.Helper()
	ranker, err := rank.New(set, new(words.Analyzer), query, leniency)
	if err != nil {
		t.Fatal(err)
	}
	return ranker
}

func TestWhatScoresHigher(t *testing.T) {
	for name, c := range map[string]struct {
		query         string
		better, worse rank.Text
	}{
		"the pattern":   {"quota", rank.Text{Pattern: "quota hit", Body: "wait long"}, rank.Text{Pattern: "wait long", Body: "quota hit"}},
		"a short text":  {"quota", rank.Text{Body: "quota hit"}, rank.Text{Body: "quota hit during nightly export job"}},
		"a rare word":   {"disk quota", rank.Text{Pattern: "quota hit"}, rank.Text{Pattern: "disk hit"}},
		"word order":    {"node drain", rank.Text{Pattern: "node drain"}, rank.Text{Pattern: "drain node"}},
		"no completion": {"crash", rank.Text{Pattern: "crash seen"}, rank.Text{Pattern: "crashpad seen"}},
	} {
		ranker := rankerOf(t, indexOf(t, c.better, c.worse, rank.Text{Pattern: "disk full"}), c.query, rank.Guesses)
		better, worse := ranker.Match(c.better).Score, ranker.Match(c.worse).Score
		if worse <= 0 || better <= worse {
			t.Errorf("%s: scores %.3f and %.3f", name, better, worse)
		}
	}
}

func TestGuesses(t *testing.T) {
	text := rank.Text{Pattern: "terraform plan hangs in CrashLoopBackOff", Body: "check the configuration"}
	set := indexOf(t, text)
	for query, want := range map[string]string{
		"terra":     "terraform",
		"terrafrom": "terraform",
		"configura": "configur",
		"backoff":   "back off",
		"perraform": "", // the first letter is trusted
		"planet":    "", // an ending in Norwegian, which no learning is in
		"te":        "",
		"the zebra": "",
	} {
		if got := strings.Join(rankerOf(t, set, query, rank.Guesses).Match(text).Terms, " "); got != want {
			t.Errorf("%q matches %q, want %q", query, got, want)
		}
		if got := rankerOf(t, set, query, rank.OtherEndings).Match(text); got.Score != 0 {
			t.Errorf("without guessing, %q matches %q", query, got.Terms)
		}
	}
}

func TestOtherEndings(t *testing.T) {
	for query, pattern := range map[string]string{
		"filerne":       "kan ikke finde filen",
		"Häuser":        "das Haus ist nicht geladen",
		"fallaron":      "el despliegue ha fallado",
		"palvelimella":  "palvelimen levy ei ole käytössä",
		"échouait":      "la tâche a échoué",
		"bhfreastalaí":  "níl an freastalaí ar fáil",
		"fájlokat":      "nincs meg a fájl",
		"scaduti":       "il certificato della rete è scaduto", //nolint:misspell // Italian
		"bestanden":     "het bestand is niet gevonden",
		"feilene":       "feilen kom ikke igjen",
		"falharam":      "a tarefa não falhou",
		"fișierului":    "fișierele nu sunt în dosar",
		"filerna":       "kan inte hitta filen",
		"dosyalarından": "dosya ve klasör yok",
		"подключениями": "ошибка подключения",
	} {
		text := rank.Text{Pattern: pattern}
		ranker := rankerOf(t, indexOf(t, text, rank.Text{Pattern: "disk full"}), query, rank.OtherEndings)
		if got := ranker.Confidence(ranker.Match(text), 0); got < 0.5 {
			t.Errorf("%q matches %q with confidence %.2f", query, pattern, got)
		}
	}
}

func TestOtherEndingsInATextThatGivesNoSignOfItsLanguage(t *testing.T) {
	for query, pattern := range map[string]string{
		"Verbindungen": "Verbindung abgelehnt",
		"rechazaron":   "paquete rechazado",
	} {
		text := rank.Text{Pattern: pattern}
		if rankerOf(t, indexOf(t, text), query, rank.Guesses).Match(text).Score == 0 {
			t.Errorf("%q does not match %q", query, pattern)
		}
	}
}

func TestAnErrorMatchesAsAPatternDoes(t *testing.T) {
	const message = "ModuleNotFoundError: No module named psycopg2"
	with := rank.Text{Pattern: "tests fail in a new venv", Errors: []string{"pg_config executable not found", message}}
	set := indexOf(t, with)
	for _, pattern := range []string{with.Pattern, message} {
		ranker := rankerOf(t, set, "step 4 of the build said: "+pattern, rank.OtherEndings)
		got, alone := ranker.Match(with), ranker.Match(rank.Text{Pattern: pattern})
		if got.PatternShare != 1 || got.Score != alone.Score || ranker.Confidence(got, 0) < 0.5 {
			t.Errorf("%q: got %+v, and as the only pattern %+v", pattern, got, alone)
		}
	}
}

func TestRarity(t *testing.T) {
	set := indexOf(t, rank.Text{Pattern: "the disk quota"}, rank.Text{Pattern: "disk full"})
	var got []float64
	for _, term := range []string{"the", "disk", "quota", "zebra"} {
		rarity, err := rank.Rarity(set, term)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, rarity)
	}
	rising := 0 < got[0] && got[0] < got[1] && got[1] < 1
	if !rising || !slices.Equal(got[2:], []float64{1, 1}) {
		t.Errorf("a filler, a common, a unique and an unknown term have %v", got)
	}
}

func TestOverlap(t *testing.T) {
	count := func(pattern, body string) map[string]segments.Counts {
		terms, _ := rank.Text{Pattern: pattern, Body: body}.Count(new(words.Analyzer))
		return terms
	}
	pattern, all := rank.Overlap(count("the disk is full", "prune images"), count("full disks", "add space"))
	if pattern != 1 || all != 0.5 {
		t.Errorf("got %v and %v, want 1 and 0.5", pattern, all)
	}
}

// Shares and confidence stay on their scale, a rival never adds confidence, and the first step finds whatever matches.
func TestMeasuresKeepTheirBounds(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	vocabulary := strings.Fields("disk full pod OOMKilled lock timeout timout 404 v1.2 连接 nicht Fehler Fehlern")
	phrase := func() string {
		picked := make([]string, dice.IntN(7))
		for i := range picked {
			picked[i] = vocabulary[dice.IntN(len(vocabulary))]
		}
		return strings.Join(picked, " ")
	}
	onScale := func(x float64) bool { return !math.IsNaN(x) && 0 <= x && x <= 1+1e-9 }
	texts := make([]rank.Text, 30)
	for i := range texts {
		texts[i] = rank.Text{Pattern: phrase(), Body: phrase(), Errors: []string{phrase()}[:i%2]}
	}
	set := indexOf(t, texts...)
	for range 100 {
		query := phrase()
		ranker := rankerOf(t, set, query, rank.Guesses)
		selection := ranker.Selection(math.MaxInt)
		selection.Limit = len(texts)
		candidates, err := set.Best(selection)
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range texts {
			m := ranker.Match(text)
			alone, rivalled := ranker.Confidence(m, 0), ranker.Confidence(m, m.Score)
			bounded := onScale(m.QueryShare) && onScale(m.PatternShare) && onScale(alone)
			if !bounded || rivalled > alone {
				t.Fatalf("%q against %+v: %+v, confidence %v and %v", query, text, m, alone, rivalled)
			}
			selected := slices.ContainsFunc(candidates, func(c segments.Scored) bool { return c.ID == strconv.Itoa(i) })
			if m.Score > 0 && !selected {
				t.Fatalf("%q matches %+v, which the first step missed", query, text)
			}
		}
	}
}

func TestSameTermLooksUpNoOtherEnding(t *testing.T) {
	set := indexOf(t, rank.Text{Pattern: "Die Verbindungen zu der Datenbank werden nicht geschlossen"})
	for leniency, want := range map[rank.Leniency]bool{rank.SameTerm: false, rank.OtherEndings: true} {
		if got := len(rankerOf(t, set, "Verbindung", leniency).Selection(100).Terms) > 0; got != want {
			t.Errorf("leniency %d: selected a term: %t", leniency, got)
		}
	}
}
