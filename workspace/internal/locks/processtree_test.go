//go:build unix

package locks

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"
)

func TestAProcessTreeOutlivesItsCommandUntilItIsKilled(t *testing.T) {
	output, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `sh -c 'trap "" TERM; echo ready; sleep 30; echo survived'; echo went on`)
	cmd.Stdout = write
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	write.Close()
	lines := bufio.NewReader(output)
	if _, err := lines.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	tree := stopTree(cmd.Process)
	if cmd.Wait() == nil || !tree.Runs() {
		t.Error("the command should have ended, and its child that ignores the signal should not")
	}
	tree.Signal(os.Kill)
	if rest, _ := io.ReadAll(lines); len(rest) > 0 {
		t.Errorf("they printed %q", rest)
	}
}
