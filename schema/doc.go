// Package schema reads and writes memkeep's records without loss: memory.json, the archive and the config.
//
// Agents edit these files with ordinary tools, so a record is kept as the JSON it came as and never passes through a
// fixed struct. Unknown fields, key order and big numbers survive, and [Memory.String] changes only the bytes that
// must change. The package touches no file and reads no clock.
//
// Start reading at [Learning] and [Memory].
package schema
