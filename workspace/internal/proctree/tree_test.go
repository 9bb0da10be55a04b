//go:build unix

package proctree

import (
	"bufio"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// start runs a script, and returns once it has printed a line. The output ends when all of its processes have.
func start(t *testing.T, script string) (cmd *exec.Cmd, tree *Tree, output *bufio.Reader) {
	t.Helper()
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { read.Close() })
	mark := "MARK_" + rand.Text()
	cmd = exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Env = append(cmd.Environ(), mark+"=1")
	cmd.Stdout = write
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	write.Close()
	output = bufio.NewReader(read)
	if _, err := output.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return cmd, Follow(cmd.Process, mark), output
}

func TestATreeOutlivesItsCommandUntilItIsKilled(t *testing.T) {
	cmd, tree, output := start(t, `env -i sh -c 'trap "" TERM; echo ready; while :; do sleep 0.1; done'; echo went on`)
	tree.Stop()
	if cmd.Wait() == nil || len(tree.Running()) == 0 {
		t.Error("the command should have ended, and its child that ignores the signal should not")
	}
	tree.Signal(os.Kill)
	if rest, _ := io.ReadAll(output); len(rest) > 0 {
		t.Errorf("they printed %q", rest)
	}
}

func TestTheMarkFindsAProcessWhoseParentEndedUnseen(t *testing.T) {
	if runtime.GOOS != "linux" {
		return // only /proc tells a process's environment
	}
	cmd, tree, output := start(t, `(echo ready; while :; do sleep 0.1; done) &`)
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	if !Marked(tree.mark) || Marked(tree.mark+"X") || len(tree.Running()) == 0 {
		t.Error("the mark should find the orphan, and another mark nothing")
	}
	tree.Signal(os.Kill)
	if rest, _ := io.ReadAll(output); len(rest) > 0 {
		t.Errorf("it printed %q", rest)
	}
}
