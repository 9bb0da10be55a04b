package mcp

import (
	"github.com/memkeep/memkeep/workspace"
)

func addTools(r *registry, session *workspace.LockSession) {
	add(r, getContext, tool{
		name: "get_context", title: "Read the shared state",
		description: "Get the project's health, handoff, infra lock, pinned and recent learnings, as Markdown. Call it at the start of a task, unless you have it already.",
	})
	add(r, searchMemory, tool{
		name: "search_memory", title: "Search past fixes",
		description: "Find how an error was solved before. Call it before you debug. A confidence of 0.5 or more is probably the answer.",
	})
	add(r, getLearning, tool{
		name: "get_learning", title: "Read one learning",
		description: "Get the whole of one learning, such as a search result that was cut.",
	})
	add(r, analyzeLogs, tool{
		name: "analyze_logs", title: "Find the failure in a log",
		description: "Reduce a log of any size to its distinct errors, the likeliest cause first, each with its known fix. Give path or text.",
	})
	add(r, addLearning, tool{
		name: "add_learning", title: "Record a learning", effect: adds, idempotent: true,
		description: "Record a fix or decision that another agent would want. Say where a secret lives, never its value.",
		choices:     map[string][]string{"kind": workspace.Kinds(), "priority": {"P0", "P1", "P2", "P3"}, "scope": {"workspace", "user"}},
	})
	add(r, editLearning, tool{
		name: "edit_learning", title: "Correct a learning", effect: overwrites, idempotent: true,
		description: "Correct a learning under its id. Give only what changes.",
	})
	add(r, markLearning, tool{
		name: "mark_learning", title: "Mark a learning", effect: adds,
		description: "Mark a learning: used (its fix worked), wrong (it did not), active (still current), retain (never let it decay), done (its task is finished) or promote (propose it for MEMORY.md).",
		choices:     map[string][]string{"mark": {"used", "wrong", "active", "retain", "done", "promote"}},
	})
	add(r, recordEvidence, tool{
		name: "record_evidence", title: "Record what happened", effect: adds,
		description: "Append what happened to the journal, word for word and for good. Conclusions go to add_learning.",
		choices:     map[string][]string{"source": {"journal", "turn", "experience"}},
	})
	add(r, setState, tool{
		name: "set_state", title: "Set health or handoff", effect: overwrites, idempotent: true,
		description: "Set one value of the shared state, such as health_status.overall (HEALTHY, DEGRADED or CRITICAL) or context_handoff.vpc_id.",
	})
	add(r, lockTool{session}.call, tool{
		name: "infra_lock", title: "Take or release a lock", effect: adds,
		description: "The mutex for changes to shared infrastructure. Acquire it before, and release it after. It is not re-entrant.",
		choices:     map[string][]string{"action": {"status", "acquire", "release"}},
	})
}
