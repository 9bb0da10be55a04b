package recall

import (
	"context"
	"errors"
	"iter"

	"github.com/memkeep/memkeep/internal/disk"
	"github.com/memkeep/memkeep/search/logs"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/errorlog"
)

// Observe records a step in the error log, and returns what to tell the agent. The advice holds even with an error.
func Observe(ctx context.Context, h *access.Handle, step Step) (Advice, error) {
	if !learns(h) {
		return adviseWithoutLog(ctx, h, step)
	}
	log, source := logOf(h), errorlog.Source{Session: step.Session, Worktree: h.Worktree().ID()}
	if step.Compacted && log.Exists() {
		return Advice{}, log.Update(ctx, func(tx *errorlog.Tx) { tx.ForgetOffers(source) })
	}
	before := log.Read()
	following := before.Following(source, h.Now())
	if !following && !step.mayHaveFailed() {
		return Advice{}, nil
	}
	r, err := step.read(ctx, h)
	if err != nil {
		return Advice{}, err
	}
	var advice Advice
	var lookupErr error
	cause := r.step.Cause.ID
	if r.report != nil && !before.Told(source, r.step.Topic, r.step.Time) {
		advice, lookupErr = lookUp(ctx, h, r.report)
		r.step.Offers = offersOf(advice)
	}
	if !following && cause == "" && len(r.step.Offers) == 0 {
		return Advice{}, lookupErr
	}
	var result errorlog.Result
	err = log.Update(ctx, func(tx *errorlog.Tx) { result = tx.Apply(source, r.step) })
	if err == nil {
		advice = advice.after(result)
		err = confirm(ctx, h, result.Confirmed)
	}
	if len(advice.Fixes) > 0 {
		RecordHits(h, r.report)
	}
	if disk.IsReadOnly(err) {
		err = nil // a checkout that cannot be written still gets its known fixes
	}
	advice.now = h.Now()
	return advice, errors.Join(lookupErr, access.Explain(err))
}

func adviseWithoutLog(ctx context.Context, h *access.Handle, step Step) (Advice, error) {
	if !step.mayHaveFailed() {
		return Advice{}, nil
	}
	r, err := step.read(ctx, h)
	if err != nil || r.report == nil {
		return Advice{}, err
	}
	advice, err := lookUp(ctx, h, r.report)
	RecordHits(h, r.report)
	advice.now = h.Now()
	return advice, err
}

func lookUp(ctx context.Context, h *access.Handle, report *logs.Report) (Advice, error) {
	found, err := Lookup(ctx, h, report, Quick)
	return adviceOf(report, found), err
}

// Learned counts what a [Learner] has read.
type Learned struct {
	Sessions int `json:"sessions"`
	// Failures counts the failed commands that were new to the error log, and Repeats those of them in which a session
	// first met an error that another had met.
	Failures int `json:"failures"`
	Repeats  int `json:"repeats"`
	// Drafts counts the errors for which a draft was left.
	Drafts int `json:"drafts"`
}

// A Learner reads recorded sessions into the error log. It is for one goroutine.
type Learner struct {
	handle  *access.Handle
	log     errorlog.Log
	dryRun  *errorlog.Tx // nil unless nothing is to be stored
	totals  Learned
	drafted map[string]bool
}

// NewLearner returns a Learner. In a dry run it only counts.
func NewLearner(h *access.Handle, dryRun bool) *Learner {
	l := &Learner{handle: h, log: logOf(h), drafted: map[string]bool{}}
	if dryRun {
		l.dryRun = l.log.Read()
	}
	return l
}

// Read takes in the steps of one session, in their order. It leaves out those that it has read before, and a whole
// session that hooks have followed under the same id.
func (l *Learner) Read(ctx context.Context, session string, steps iter.Seq[Step]) error {
	config, err := l.handle.Config()
	if err != nil {
		return err
	}
	if !config.Learn && l.dryRun == nil {
		return access.Fail(access.ErrBadRequest, `remove "learn": false from `+l.handle.ConfigPath(), "learn from transcripts: the error log is turned off")
	}
	var read []errorlog.Step
	for step := range steps {
		r, err := step.read(ctx, l.handle)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		r.step.Cause.Context = ""
		read = append(read, r.step)
	}
	var results []errorlog.Result
	if l.dryRun != nil {
		results = l.dryRun.Replay(session, read)
		err = l.dryRun.Err()
	} else {
		err = l.log.Update(ctx, func(tx *errorlog.Tx) { results = tx.Replay(session, read) })
	}
	if err != nil {
		return access.Explain(err)
	}
	l.count(results)
	return nil
}

func (l *Learner) count(results []errorlog.Result) {
	l.totals.Sessions++
	for _, result := range results {
		if result.Entry.ID != "" {
			l.totals.Failures++
		}
		if result.Repeat {
			l.totals.Repeats++
		}
		for _, id := range result.Drafted {
			l.drafted[id] = true
		}
	}
	l.totals.Drafts = len(l.drafted)
}

// Totals returns the counts so far.
func (l *Learner) Totals() Learned { return l.totals }
