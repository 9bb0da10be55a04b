package schema

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const sample = `{
    "version": "1.1",
    "build": 12345678901234567890,
    "learnings": [
        {
            "id": "LRN-001",
            "pattern": "café <b> // not a comment",
            "resolution": "caf\u00e9",
            "pinnedAt": "2026-01-02T03:04:05+01:00"
        }
    ],
    "ports": [80, 443]
}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inUTF16(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			out = append(out, byte(unit>>8), byte(unit))
		} else {
			out = append(out, byte(unit), byte(unit>>8))
		}
	}
	return string(out)
}

func TestSavedFormsReadAsTheCleanFile(t *testing.T) {
	for name, text := range map[string]string{
		"clean":            sample,
		"byte order mark":  "\ufeff" + sample,
		"UTF-16 LE":        inUTF16("\ufeff"+sample, false),
		"UTF-16 BE":        inUTF16("\ufeff"+sample, true),
		"UTF-16, no mark":  inUTF16(sample, false),
		"line comment":     strings.Replace(sample, "    ],", "        // ten at most\n    ],", 1),
		"block comment":    strings.Replace(sample, `"1.1",`, `"1.1", /* old */`, 1),
		"trailing commas":  strings.NewReplacer("}\n    ]", "},\n    ]", "443]", "443],").Replace(sample),
		"code fence":       "```json\n" + sample + "```\n",
		"end-of-file mark": sample + "\x1a",
	} {
		t.Run(name, func(t *testing.T) {
			m, err := ParseMemory(text)
			if err != nil {
				t.Fatal(err)
			}
			if got := m.String(); got != sample {
				t.Errorf("published as\n%s", got)
			}
		})
	}
}

func TestBrokenFilesAreLocated(t *testing.T) {
	for _, c := range []struct {
		name, text   string
		line, column int
		cause        string
	}{
		{"empty", " \n", 1, 1, "empty"},
		{"cut off", "{\n  \"a\": [1,\n", 2, 11, "cut off"},
		{"bare word", "{\n  \"é\": HEALTHY\n}", 2, 8, "invalid character 'H'"},
		{"after a comment", "// note\n{\"a\" 1}", 2, 6, "invalid character '1'"},
		{"curly quote", "{“a”: 1}", 1, 2, "unexpected character '“'"},
		{"lone comma", "{\"a\": [,]}", 1, 8, "invalid character ','"},
		{"two documents", "{}\n{}", 2, 1, "after top-level value"},
		{"repeated key", "{\"a\": 1,\n \"a\": 2}", 2, 2, `"a" stands twice`},
		{"Windows-1252", "{\"a\": \"caf\xe9\"}", 1, 11, "not UTF-8"},
		{"conflict", "{\n<<<<<<< HEAD\n\"a\": 1\n=======\n>>>>>>> other\n}", 2, 1, "git conflict"},
		{"conflict over one key", "{\n<<<<<<< HEAD\n\"a\": 1\n=======\n\"a\": 2\n>>>>>>> other\n}", 2, 1, "git conflict"},
		{"too deep", `{"a":` + strings.Repeat("[", 1<<20), 1, 105, "nested more than 100"},
		{"a list", "\n[]", 2, 1, "expected an object"},
		{"no list", `{"learnings": {}}`, 1, 15, "learnings is not a list"},
		{"too large", strings.Repeat(" ", MaxMemorySize) + "{}", 1, MaxMemorySize + 1, "larger than 16 MiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := ParseMemory(c.text)
			got, ok := errors.AsType[*SyntaxError](err)
			if !ok || got.Line != c.line || got.Column != c.column || !strings.Contains(got.Cause, c.cause) {
				t.Errorf("got %v, want line %d, column %d: …%s…", err, c.line, c.column, c.cause)
			}
		})
	}
}

func TestChangesKeepEveryOtherByte(t *testing.T) {
	added := NewLearning("p", "r").With(FieldID, `"LRN-2"`)
	change := func(m Memory) Memory {
		m.Revision, m.Learnings = "abc", append(m.Learnings, added)
		m.Learnings[0] = m.Learnings[0].With(FieldPinned, True)
		return m
	}
	want := strings.NewReplacer(
		"{\n    \"version\"", "{\n    \"revision\": \"abc\",\n    \"version\"",
		"+01:00\"\n        }", "+01:00\",\n            \"pinned\": true\n        },\n        {\n            \"id\": \"LRN-2\",\n"+
			"            \"pattern\": \"p\",\n            \"resolution\": \"r\"\n        }",
	).Replace(sample)
	for name, restyle := range map[string]func(string) string{
		"spaces":  func(s string) string { return s },
		"tabs":    func(s string) string { return strings.ReplaceAll(s, "    ", "\t") },
		"CRLF":    func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"compact": func(s string) string { return string(compact(s)) },
	} {
		t.Run(name, func(t *testing.T) {
			if got := change(must(ParseMemory(restyle(sample)))).String(); got != restyle(want) {
				t.Errorf("got\n%s\nwant\n%s", got, restyle(want))
			}
		})
	}
}

func TestEmptyListTakesTheFilesStyle(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": "2.0", "learnings": []}`: `{"version": "2.0", "learnings": [{"pattern": "p", "resolution": "r"}]}`,
		"{\r\n\t\"learnings\": null\r\n}":     "{\r\n\t\"learnings\": [\r\n\t\t{\r\n\t\t\t\"pattern\": \"p\",\r\n\t\t\t\"resolution\": \"r\"\r\n\t\t}\r\n\t]\r\n}",
		`{}`:                                  "{\n  \"recent_learnings\": [\n    {\n      \"pattern\": \"p\",\n      \"resolution\": \"r\"\n    }\n  ]\n}",
	} {
		m := must(ParseMemory(text))
		m.Learnings = []Learning{NewLearning("p", "r")}
		if got := m.String(); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestInfraLockKeepsOtherMembers(t *testing.T) {
	m := must(ParseMemory(`{"contextHandoff":{"vpc":1,"infraLock":{"locked":false,"ticket":7}}}`))
	expires := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	lock := InfraLock{Locked: true, LockedBy: "@A", ExpiresAt: expires}
	m = m.WithInfraLock(lock)
	const want = `{"contextHandoff":{"vpc":1,"infraLock":{"locked":true,"ticket":7,"locked_by":"@A","reason":null,"expires_at":"2026-03-01T09:00:00Z"}}}`
	if m.String() != want || !m.InfraLock().Equal(lock) {
		t.Errorf("got %s", m)
	}
	if !lock.HeldAt(expires.Add(-time.Second)) || lock.HeldAt(expires) {
		t.Error("the lock must hold until its expiry, and no longer")
	}
}
