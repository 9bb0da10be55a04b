package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/memkeep/memkeep/internal/disk"
)

// The sources of evidence.
const (
	Journal    = "journal"
	Turn       = "turn"
	Experience = "experience"
)

// Limits of one entry.
const (
	MaxText  = 8 << 20 // bytes
	MaxLabel = 1 << 10 // bytes of a user, a mood or a tag
	MaxTags  = 100
)

// An Entry is one thing that happened. It never changes once written.
type Entry struct {
	ID        string    `json:"id"` // a UUID
	CreatedAt time.Time `json:"created_at"`
	Source    string    `json:"source_type"`
	User      string    `json:"user_id,omitempty"`
	Mood      string    `json:"mood,omitempty"`
	Tags      []string  `json:"user_tags,omitempty"`
	Text      string    `json:"text"` // any bytes, UTF-8 or not
}

// Validate reports why e cannot be stored. It ignores ID and CreatedAt.
func (e Entry) Validate() error {
	switch {
	case e.Source != Journal && e.Source != Turn && e.Source != Experience:
		return fmt.Errorf("source is %q, but must be journal, turn or experience", e.Source)
	case e.Text == "" && e.Mood == "":
		return errors.New("the text is empty")
	case len(e.Text) > MaxText:
		return fmt.Errorf("the text is over the limit of %d MiB", MaxText>>20)
	case len(e.Tags) > MaxTags:
		return fmt.Errorf("%d tags are over the limit of %d", len(e.Tags), MaxTags)
	}
	for _, label := range append([]string{e.User, e.Mood}, e.Tags...) {
		if len(label) > MaxLabel || !utf8.ValidString(label) {
			return fmt.Errorf("a user, mood or tag must be UTF-8 of at most %d bytes", MaxLabel)
		}
	}
	return nil
}

// line is an entry as it is stored.
type line struct {
	Version int `json:"version"`
	Entry
	// Exact is set when the text is not UTF-8, which a JSON string cannot hold.
	Exact []byte `json:"text_base64,omitempty"`
}

const lineVersion = 1

// lineStart cannot occur inside a line, where a text's quotes are escaped.
const lineStart = `{"version":`

func (e Entry) encode(to *bytes.Buffer) error {
	l := line{Version: lineVersion, Entry: e}
	if !utf8.ValidString(e.Text) {
		l.Exact = []byte(e.Text)
	}
	enc := json.NewEncoder(to)
	enc.SetEscapeHTML(false)
	return enc.Encode(l)
}

// errNoEntry stands for a line that holds no entry, such as what a crash left of one.
var errNoEntry = errors.New("the line holds no entry")

// decode reads a stored line. It fails with errNoEntry, or with [disk.ErrNewerFormat].
func decode(data []byte) (Entry, error) {
	var l line
	err := json.Unmarshal(data, &l)
	if l.Version > lineVersion { // its other fields may have other types, so this comes before the error
		return Entry{}, disk.ErrNewerFormat
	}
	if err != nil {
		// A whole entry may follow a torn one, a BOM or a power cut's zeros.
		if i := bytes.LastIndex(data, []byte(lineStart)); i > 0 {
			return decode(data[i:])
		}
		return Entry{}, errNoEntry
	}
	if l.ID == "" || l.CreatedAt.IsZero() {
		return Entry{}, errNoEntry
	}
	if l.Exact != nil {
		l.Text = string(l.Exact)
	}
	return l.Entry, nil
}

// A Row is an entry as the window shows it. It follows from the entry and the
// TTL alone, so a rebuilt window has the same rows.
type Row struct {
	ID         string
	UserID     string
	EntryID    string
	SourceType string
	Text       string
	Mood       string
	UserTags   []string
	CreatedAt  time.Time
	ExpiresAt  time.Time
}

// Row is e's row in a window with the given TTL.
func (e Entry) Row(ttl time.Duration) Row {
	return Row{
		ID:         uuid.NewSHA1(uuid.NameSpaceURL, []byte("memkeep:window:"+e.ID)).String(),
		UserID:     e.User,
		EntryID:    e.ID,
		SourceType: e.Source,
		Text:       e.Text,
		Mood:       e.Mood,
		UserTags:   append([]string{}, e.Tags...),
		CreatedAt:  e.CreatedAt.UTC(),
		ExpiresAt:  e.CreatedAt.UTC().Add(ttl),
	}
}

const (
	day = 24 * time.Hour

	// DefaultTTL is how long a row stays in the window.
	DefaultTTL = 14 * day
	// TTLVariable is the environment variable that sets the TTL, in days.
	TTLVariable = "STM_TTL_DAYS"
)

// ParseTTL reads the value of [TTLVariable]. An empty one gives [DefaultTTL].
func ParseTTL(value string) (time.Duration, error) {
	const maxDays = 36500
	if strings.TrimSpace(value) == "" {
		return DefaultTTL, nil
	}
	days, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || days < 1 || days > maxDays {
		return 0, fmt.Errorf("%s is %q, but must be a whole number of days from 1 to %d", TTLVariable, value, maxDays)
	}
	return time.Duration(days) * day, nil
}
