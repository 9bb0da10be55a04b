package errorlog

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/shell"
)

const (
	// askingTries is how many runs an error must have taken to be worth recording, if no earlier session has met it.
	askingTries = 3
	// maxJob is the longest command, in bytes, whose reruns are looked for.
	maxJob = 2000
)

// A Step is a command line that has ended, or an edit of files.
type Step struct {
	Time   time.Time
	Line   shell.Line
	Edited []string
	Failed bool
	// Interrupted is true if a signal or a time limit ended the command.
	Interrupted bool
	// Silent is true if the command printed nothing.
	Silent bool
	// Errors has the id of each error in the output. Cause is the first, and has no ID if it is not worth keeping.
	Errors []string
	Cause  Failure
	// Offers are the learnings that memory has for the output. They are made once a session for each Topic, which is the
	// id of the first error.
	Offers []Offer
	Topic  string
}

// A Result is what a step calls for.
type Result struct {
	// Entry is that of the step's cause.
	Entry Entry
	// Offer is true if the step's offers are to be shown, and OfferDraft if the entry's draft is.
	Offer, OfferDraft bool
	// Repeat is true if this session meets for the first time an error that another has met.
	Repeat bool
	// Drafted lists the errors whose clearing has left a draft.
	Drafted []string
	// Ask is an error whose fix the agent is to be asked to record, with the new draft as its only one.
	Ask *Entry
	// Confirmed has the related learnings that turned out to work, each with the error's message.
	Confirmed []Confirmation
}

// A Confirmation says that a learning answers an error.
type Confirmation struct {
	Learning schema.Key
	Message  string
}

// Apply records a step as it happens.
func (tx *Tx) Apply(source Source, step Step) Result {
	s := tx.session(source, step.Time)
	s.Live = true
	a := applier{tx: tx, session: &s, step: step}
	a.apply()
	if a.Offer || a.OfferDraft {
		tx.tally(step.Time, Day{Offered: 1})
	}
	if step.Cause.ID != "" && !a.Entry.Dismissed {
		tx.noteRecent(source.Worktree, step.Cause, step.Time, step.Offers)
	}
	if source.Session == "" {
		s.Told = nil // a person at a terminal is told each time
	}
	sessions.put(tx, source.key(), s, s.Last)
	return a.Result
}

// Replay records the steps of a session that has a transcript, and returns the results of those that are new to the
// log. None is new if the session was followed live, or is so old that the log may have forgotten reading it.
func (tx *Tx) Replay(id string, steps []Step) []Result {
	key := Source{Session: id}.key()
	s, known := sessions.get(tx, key)
	if s.Live || len(steps) <= s.Replayed {
		return nil
	}
	if !known && steps[len(steps)-1].Time.Unix() <= sessions.fileOf(tx, key).horizon {
		return nil
	}
	var results []Result
	for _, step := range steps[s.Replayed:] {
		s.dropStale(step.Time)
		a := applier{tx: tx, session: &s, step: step}
		a.apply()
		results = append(results, a.Result)
	}
	s.Replayed = len(steps)
	if len(s.Met) > 0 {
		sessions.put(tx, key, s, s.Last)
	}
	return results
}

// An applier takes one step into a session.
type applier struct {
	tx      *Tx
	session *session
	step    Step
	Result
}

func (a *applier) apply() {
	a.session.Last = a.step.Time
	var open []episode
	for _, ep := range a.session.Open {
		v, rerun := ep.follow(a.step)
		if v != undecided {
			a.settleOffers(&ep, v == cleared)
		}
		if v == stayed && ep.Error != a.step.Cause.ID {
			ep.restart(a.step)
		}
		if v == cleared {
			a.clear(ep, rerun)
		} else {
			open = append(open, ep)
		}
	}
	a.session.Open = open
	if a.step.Cause.ID != "" {
		a.meet(a.step.Cause)
	} else if len(a.step.Offers) > 0 {
		a.session.Told, a.Offer = withID(a.session.Told, a.step.Topic)
	}
}

// settleOffers gives each fix that was tried its outcome.
func (a *applier) settleOffers(ep *episode, worked bool) {
	for _, offer := range ep.takeTried() {
		if worked && offer.Broken {
			ep.Helped = false
			continue
		}
		if worked || !offer.Related {
			a.tx.tally(a.step.Time, outcomeCounts(worked))
		}
		if offer.Draft == "" {
			a.settleLearning(ep, offer, worked)
		} else if e, ok := a.tx.Entry(ep.Error); ok && !worked {
			e.blameDraft(offer.Draft)
			a.tx.putEntry(e)
		}
	}
}

func (a *applier) settleLearning(ep *episode, offer Offer, worked bool) {
	if offer.Related && !worked {
		return // it never claimed to be about this error
	}
	a.tx.addOutcome(offer.Key, NewOutcome(a.step.Time, worked, offer.Of))
	if offer.Related {
		a.Confirmed = append(a.Confirmed, Confirmation{offer.Key, ep.Message})
	}
	ep.Helped = worked
}

// NewOutcome returns an outcome with an id of its own.
func NewOutcome(at time.Time, worked bool, of string) schema.Outcome {
	const idLength = 10
	return schema.Outcome{ID: strings.ToLower(rand.Text()[:idLength]), At: at.UTC().Truncate(time.Second), Worked: worked, Of: of}
}

// clear keeps what cleared an error, and decides whether to ask for it to be recorded.
func (a *applier) clear(ep episode, rerun shell.Command) {
	draft, drafted := ep.Attempt.draft(ep.failedCommand(), rerun, a.step.Time)
	e, known := a.tx.Entry(ep.Error)
	if !drafted || !known || e.Dismissed {
		return
	}
	e.addDraft(draft)
	a.Drafted = append(a.Drafted, e.ID)
	isCostly := e.Sessions > 1 || ep.Failures+1 >= askingTries
	mayAsk := a.session.Live && a.Ask == nil && !e.Asked
	if isCostly && mayAsk && !ep.Helped {
		e.Asked = true
		asked := e
		asked.Drafts = []Draft{draft}
		a.Ask = &asked
	}
	a.tx.putEntry(e)
}

// meet counts the step's cause, follows it from here, and decides what to offer.
func (a *applier) meet(f Failure) {
	var isNew bool
	a.session.Met, isNew = withID(a.session.Met, f.ID)
	a.Entry = withFix(a.tx.count(f, a.step.Time, isNew), a.step.Offers)
	a.tx.putEntry(a.Entry)
	a.Repeat = isNew && a.Entry.Sessions > 1
	offers := a.chooseOffers()
	if len(offers) > 0 {
		a.session.Told, _ = withID(a.session.Told, f.ID)
	}
	job := a.step.Line.Job(f.Message)
	if job < 0 || a.Entry.Dismissed || len(a.step.Line.Commands[job].Text) > maxJob {
		return
	}
	ep := a.session.episodeOf(f)
	ep.restart(a.step)
	if len(offers) > 0 {
		ep.Offers, ep.Helped = offers, a.Offer && !offers[0].Related
	}
}

// chooseOffers returns the known fixes, or else the draft and the related learnings.
func (a *applier) chooseOffers() []Offer {
	if !a.session.Live || slices.Contains(a.session.Told, a.Entry.ID) {
		return nil
	}
	offers := slices.Clone(a.step.Offers)
	isKnown := len(offers) > 0 && !offers[0].Related
	if a.Entry.Dismissed && !isKnown {
		return nil
	}
	a.Offer = len(offers) > 0
	if isKnown {
		return offers
	}
	for _, draft := range a.Entry.BestDrafts() {
		a.OfferDraft = true
		offers = append(offers, Offer{Draft: draft.Key, Resolution: draft.Text()})
	}
	return offers
}
