package schema

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseTime reads RFC 3339 and its common relatives: a space for the T, no seconds, no zone (UTC), a date alone,
// and Unix time in seconds or milliseconds.
func ParseTime(text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, errNoTime
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 1e8 && n < 1e14 {
		if n > 1e11 {
			n /= 1000
		}
		return time.Unix(int64(n), 0).UTC(), nil
	}
	joined := strings.TrimSuffix(strings.ToUpper(text), " UTC")
	joined = strings.Replace(joined, " ", "T", 1) // between the date and the clock
	joined = strings.ReplaceAll(joined, " ", "")  // before the zone
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(time.DateOnly+clock+zone, joined); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is %w", text, errNoTime)
}

var errNoTime = errors.New("not a time such as 2026-03-01 or 2026-03-01T09:30:00Z")

// ParseDuration reads what [time.ParseDuration] reads, and also days and weeks: "30d", "2w".
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		if number, ok := strings.CutSuffix(plain, suffix); ok {
			if n, err := strconv.ParseFloat(number, 64); err == nil && n >= 0 && n*float64(unit) < math.MaxInt64 {
				return time.Duration(n * float64(unit)), nil
			}
		}
	}
	d, err := time.ParseDuration(plain)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 90s, 30m, 24h, 30d or 2w", text)
	}
	return d, nil
}

// FormatDuration writes d in the largest unit that [ParseDuration] reads and that divides it.
func FormatDuration(d time.Duration) string {
	switch {
	case d > day && d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case d > 0 && d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d > 0 && d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}
