package db

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/fieldtime"
)

// State is the team's health, handoff and other top-level fields.
type State struct {
	Fields schema.Value
	// Forms has the digests of its present and earlier forms, newest first.
	Forms []uint64
	// Times says when each field was last changed, on the database's clock.
	Times fieldtime.Times
}

// A StateChange replaces the team's state.
type StateChange struct {
	// Base is the state that the sender merged last. The change is refused if the team has another.
	Base   schema.Value
	Fields schema.Value
	Form   uint64
	Times  fieldtime.Times
}

const (
	timesSubspace = "state-times"
	timesFormat   = 1
)

// storedTimes is the text that holds the times of the state's fields.
type storedTimes struct {
	Format int `json:"format"`
	// Form is that of the state that the times are about. An earlier release changes the state and not the times.
	Form  uint64          `json:"form"`
	Times fieldtime.Times `json:"times"`
}

func (b *batch) readState(state *State) {
	b.add(`select state, state_forms, state_at, coalesce((select state from memkeep_workspaces where workspace = $2), '')
		from memkeep_workspaces where workspace = $1`, subspace(b.workspace, timesSubspace)).QueryRow(func(row pgx.Row) error {
		var forms, times []byte
		var changedAt int64
		err := row.Scan((*string)(&state.Fields), &forms, &changedAt, &times)
		if err != nil {
			return err
		}
		state.Forms = splitForms(forms)
		state.Times, err = decodeTimes(times, *state, time.UnixMicro(changedAt))
		return err
	})
}

// decodeTimes gives every field the time of the state's last change, unless the stored times are about this state.
func decodeTimes(text []byte, state State, changedAt time.Time) (fieldtime.Times, error) {
	var stored storedTimes
	err := json.Unmarshal(text, &stored)
	if stored.Format > timesFormat {
		return nil, fmt.Errorf("%w: the times of its state have format %d", ErrNewerSchema, stored.Format)
	}
	if err == nil && slices.Index(state.Forms, stored.Form) == 0 {
		return stored.Times, nil
	}
	return fieldtime.Times{}.Stamped("", state.Fields, changedAt), nil
}

func (b *batch) writeState(change *StateChange) {
	if change == nil {
		return
	}
	b.add(`update memkeep_workspaces set state = $2, state_forms = substring($3::bytea || state_forms for 8 * 1024),
		state_at = greatest(state_at, $4::bigint) where workspace = $1`,
		string(change.Fields), formBytes(change.Form), change.Times.At(fieldtime.Root).UnixMicro())
	times, _ := json.Marshal(storedTimes{timesFormat, change.Form, change.Times}) // numbers always encode
	b.Queue(`insert into memkeep_workspaces (workspace, state) values ($1, $2) on conflict (workspace) do update set state = excluded.state`,
		subspace(b.workspace, timesSubspace), string(times))
}
