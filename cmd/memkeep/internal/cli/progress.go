package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// A progress bar draws on stderr, only on a terminal, and only once the work has taken long enough to wonder about.
type progress struct {
	app   *app
	label string

	mu    sync.Mutex
	next  time.Time
	drawn bool
}

func (a *app) progress(label string) *progress {
	return &progress{app: a, label: label, next: time.Now().Add(400 * time.Millisecond)}
}

// update reports that done of total is done. A total of 0 or less is unknown. It is safe for concurrent use.
func (p *progress) update(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Before(p.next) {
		return
	}
	p.next = now.Add(100 * time.Millisecond)
	if !isTerminal(p.app.stderr) {
		return
	}
	state := fmt.Sprint(done)
	if total > 0 {
		const width = 30
		filled := int(width * min(max(done, 0), total) / total)
		state = fmt.Sprintf("[%s%s] %3d%%", strings.Repeat("=", filled), strings.Repeat(" ", width-filled), 100*min(done, total)/total)
	}
	p.app.notef("\r%s %s\x1b[K", p.label, state)
	p.drawn = true
}

// clear erases the bar. Call it before printing the result.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		p.app.notef("\r\x1b[K")
		p.drawn = false
	}
}
