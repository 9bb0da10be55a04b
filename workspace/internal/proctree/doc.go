// Package proctree follows the processes that a command has started, also after their parent has ended, and sends them
// signals. It reads the system's process table, and writes nothing.
//
// A process group would be simpler, but a command in a group of its own cannot read from the terminal.
package proctree
