//go:build linux || darwin

package capture

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminal is a pseudo-terminal that stands in for the user's. A nil terminal does nothing.
//
// If the command has the user's terminal to itself, the stand-in becomes its controlling terminal and gets every key,
// since pagers and editors read keys from where they write. In a pipeline or in the background, it only carries output.
type terminal struct {
	screen, master *os.File
	keyboard       *os.File // nil if the stand-in only carries output
	modes          *unix.Termios
	signals        chan os.Signal

	mu       sync.Mutex
	detached bool
}

// openTerminal makes s a pseudo-terminal if it leads to a terminal. If none can be had, a pipe will do.
func openTerminal(cmd *exec.Cmd, s *stream, isStdout bool) *terminal {
	screen, isFile := s.to.(*os.File)
	if !isFile {
		return nil
	}
	modes, err := unix.IoctlGetTermios(int(screen.Fd()), getModes)
	if err != nil {
		return nil
	}
	master, standIn, err := pty.Open()
	if err != nil {
		return nil
	}
	s.from, s.childEnd = master, standIn
	t := &terminal{screen: screen, master: master, modes: modes, signals: make(chan os.Signal, 4)}
	_ = pty.InheritSize(screen, master)

	standInModes := *modes
	if keyboard, isFile := cmd.Stdin.(*os.File); isFile && isStdout && inForeground(keyboard) {
		t.keyboard = keyboard
		cmd.Stdin = standIn
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		t.takeKeys()
	} else {
		standInModes.Oflag &^= unix.OPOST // the user's terminal will turn the line ends
	}
	_ = unix.IoctlSetTermios(int(standIn.Fd()), setModes, &standInModes)
	return t
}

func inForeground(f *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

func (t *terminal) hasKeyboard() bool { return t != nil && t.keyboard != nil }

// attach starts to pass on keys and changes of size.
func (t *terminal) attach(command *os.Process) {
	if t == nil {
		return
	}
	signal.Notify(t.signals, syscall.SIGWINCH, syscall.SIGCONT)
	go func() {
		for s := range t.signals {
			_ = pty.InheritSize(t.screen, t.master)
			if s == syscall.SIGCONT && t.hasKeyboard() {
				t.takeKeys()
				signalGroup(command, syscall.SIGCONT)
			}
		}
	}()
	if t.hasKeyboard() {
		go t.passKeys(command)
	}
}

// detach gives the user's terminal its modes back.
func (t *terminal) detach() {
	if t == nil {
		return
	}
	signal.Stop(t.signals)
	close(t.signals)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.detached = true
	t.restoreModes()
}

// takeKeys has the user's terminal pass on each key as it is. In the background the keys are the shell's.
func (t *terminal) takeKeys() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.detached && inForeground(t.keyboard) {
		_, _ = term.MakeRaw(int(t.keyboard.Fd()))
	}
}

func (t *terminal) restoreModes() {
	if t.hasKeyboard() && inForeground(t.keyboard) {
		_ = unix.IoctlSetTermios(int(t.keyboard.Fd()), setModes, t.modes)
	}
}

func (t *terminal) passKeys(command *os.Process) {
	buffer := make([]byte, 4096)
	for {
		n, err := t.keyboard.Read(buffer)
		if err != nil {
			return
		}
		if t.asksToSuspend(buffer[:n]) {
			t.suspend(command)
		} else if _, err := t.master.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// asksToSuspend reports whether keys is Ctrl-Z, and the command has left that key its meaning.
func (t *terminal) asksToSuspend(keys []byte) bool {
	modes, err := unix.IoctlGetTermios(int(t.master.Fd()), getModes)
	return err == nil && modes.Lflag&unix.ISIG != 0 && bytes.Equal(keys, []byte{modes.Cc[unix.VSUSP]})
}

// suspend stops the command and this process, as Ctrl-Z would have. The stand-in cannot: the kernel stops a process on
// that key only if a shell in the same session could continue it.
func (t *terminal) suspend(command *os.Process) {
	if session, err := unix.Getsid(0); err != nil || session == syscall.Getpgrp() {
		return // no shell could continue this process either
	}
	signalGroup(command, syscall.SIGSTOP)
	t.restoreModes()
	_ = syscall.Kill(0, syscall.SIGTSTP)
}

// signalGroup signals the process group that the command leads.
func signalGroup(command *os.Process, s syscall.Signal) { _ = syscall.Kill(-command.Pid, s) }
