// Package archiver holds memkeep's rules: how a writer's version is merged, what a trim moves, and how learnings
// decay. It does no I/O and reads no clock. A [State] is built from what is stored and from the time, each rule
// changes it in memory, and what comes out is a list of changes with their reasons, for the caller to store or to print.
//
// It imports only schema and helpers for text. Start reading at [State], then [State.Merge].
package archiver
