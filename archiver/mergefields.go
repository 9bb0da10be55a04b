package archiver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/schema"
)

func (m *merge) mergeFields() {
	ours, merged := m.memory, m.memory
	if !m.Late {
		merged = m.Version.Memory // the newest layout is the one to keep
		merged.Revision = ours.Revision
	}
	switch {
	case m.Base != nil:
		merged.Fields = threeWay(m.Base.Fields, ours.Fields, m.Fields, m.Late)
		if stamp := m.Fields.Get("last_updated"); !m.Late && !stamp.Equal(m.Base.Fields.Get("last_updated")) && m.UpdatedBy() != merged.UpdatedBy() {
			merged.Fields = merged.Fields.With("updated_by", m.Fields.Get("updated_by"))
		}
	case m.Late:
		merged.Fields = twoWay(m.Fields, ours.Fields)
	default:
		merged.Fields = twoWay(ours.Fields, m.Fields)
	}
	lock := m.mergeLock(ours.InfraLock())
	m.memory = merged.WithInfraLock(lock)

	if !lock.Equal(ours.InfraLock()) {
		m.records.LockSetBy = m.UpdatedBy()
		m.note(Change{Action: LockSet, Reason: "a direct edit " + lockVerb(lock) + " the infra lock"})
		m.authorize(schema.MayLock, lockVerb(lock)+" the infra lock")
	}
	if names := changedFields(ours.WithInfraLock(lock), m.memory); names != "" {
		m.note(Change{Action: StateSet, Reason: "a direct edit changed " + names})
		m.authorize(schema.MayState, "changed "+names)
	}
}

// mergeLock treats the lock as one value, and lets no writer replace a holder that it never saw.
func (m *merge) mergeLock(ours schema.InfraLock) schema.InfraLock {
	theirs := m.InfraLock()
	sawIt := m.Base != nil && m.Base.InfraLock().Equal(ours)
	holder := cmp.Or(ours.LockedBy, m.records.LockSetBy)
	isHolder := holder == "" || m.UpdatedBy() != "" && schema.SamePersona(holder, m.UpdatedBy())
	switch {
	case m.Base != nil && theirs.Equal(m.Base.InfraLock()),
		m.Base == nil && m.Fields.Get("context_handoff").Get("infra_lock") == "",
		!sawIt && m.Late,
		!sawIt && ours.HeldAt(m.in.Now) && !isHolder:
		return ours
	}
	return theirs
}

func lockVerb(lock schema.InfraLock) string {
	if lock.Locked {
		return "took"
	}
	return "released"
}

// changedFields names the top-level fields that differ, leaving out the two that every writer touches.
func changedFields(before, after schema.Memory) string {
	var names []string
	zipMembers(before.Fields, after.Fields, func(name string, a, b schema.Value) schema.Value {
		touch := []string{"lastupdated", "updatedby"}
		if !a.Equal(b) && !slices.Contains(touch, strings.ToLower(strings.ReplaceAll(name, "_", ""))) {
			names = append(names, fmt.Sprintf("%.40s", name))
		}
		return ""
	})
	const most = 5
	if len(names) > most {
		names = append(names[:most], "more")
	}
	return strings.Join(names, ", ")
}
