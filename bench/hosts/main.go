// Command hosts runs real agent hosts against a scripted model, and checks what memkeep gets in front of that model.
// It needs Linux, unshare and ip, and the hosts on the PATH. From the repository's root:
//
//	go run ./bench/hosts claude codex copilot gemini
//
// Each host runs in a network namespace that has only loopback, with a home folder and a project of its own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/bench/internal/measure"
)

// The tests fail until the fix has been run. Given a number, they instead fail another way after that many lines.
const (
	tests = `if [ -n "$1" ]; then seq -f 'compiling module %g' "$1"; echo 'Error: no space left on device'; exit 1; fi
[ -d queue ] || { echo 'Error: connect ECONNREFUSED 127.0.0.1:5672'; exit 1; }
echo '3 passed'`
	fix = "sh start-queue.sh"
)

func main() {
	program := flag.String("memkeep", "", "the binary to try (default: build one)")
	isolated := flag.String("isolated", "", "the scratch `folder`; set by this program once it has left the network")
	flag.Parse()
	var err error
	if *isolated == "" {
		err = isolate(*program, flag.Args())
	} else {
		err = tryAll(*program, *isolated, flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

// isolate runs this program again, without a network.
func isolate(program string, names []string) error {
	scratch, err := os.MkdirTemp("", "memkeep-hosts-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	program, err = measure.Program(program, scratch)
	if err != nil {
		return err
	}
	args := []string{"--net", "--map-root-user", "sh", "-c", `ip link set lo up && exec "$@"`, "sh", os.Args[0], "-memkeep", program, "-isolated", scratch}
	cmd := exec.Command("unshare", append(args, names...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

func tryAll(program, scratch string, names []string) error {
	if len(names) == 0 {
		return errors.New("name the hosts to try")
	}
	var errs []error
	for _, name := range names {
		i := slices.IndexFunc(hosts, func(h host) bool { return h.name == name })
		if i < 0 {
			return fmt.Errorf("no host is called %q", name)
		}
		t := trial{program: program, model: &model{host: hosts[i]}, home: filepath.Join(scratch, name), project: filepath.Join(scratch, name, "shop")}
		t.run()
		errs = append(errs, t.err)
	}
	return errors.Join(errs...)
}

// A trial is two sessions of one host. After its first error, its steps do nothing.
type trial struct {
	program, home, project string
	model                  *model
	expand                 *strings.Replacer
	err                    error
}

func (t *trial) run() {
	server := httptest.NewServer(t.model)
	defer server.Close()
	t.expand = strings.NewReplacer("$URL", server.URL, "$PROJECT", t.project)
	t.prepare()

	first := t.session("sh test.sh", fix, "sh test.sh", "sh test.sh 5000 2>&1 | cat")
	t.expect("the rule arrives", strings.Contains(first, "Agents here share a memory"))
	t.expect("the context arrives once", strings.Count(first, "# Workspace memory") == 1)
	t.expect("the tools are listed", strings.Contains(first, "search_memory"))
	t.expect("the end of a long, piped output gets its fix once", strings.Count(first, "prune --all") == 1)
	t.expect("the fix holds no HTML entity", !strings.Contains(first, "gt;/dev/null"))

	t.exec("rmdir", "queue")
	second := t.session("sh test.sh")
	t.expect("a second session is handed the first one's fix", strings.Contains(second, fix))
	t.expect("doctor has heard from it", strings.Contains(t.exec(t.program, "doctor"), "last heard from"))

	t.exec("rm", "-r", ".antigravity", ".git/memkeep")
	t.exec(t.program, "init")
	t.exec(t.program, "learn")
	t.expect("learn finds that fix in the transcripts", strings.Contains(t.exec(t.program, "errors", "--json"), fix))
}

func (t *trial) prepare() {
	files := map[string]string{"shop/test.sh": tests, "shop/start-queue.sh": "mkdir queue"}
	for name, content := range t.model.host.files {
		files[name] = t.expand.Replace(content)
	}
	for name, content := range files {
		path := filepath.Join(t.home, name)
		t.err = errors.Join(t.err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
	}
	t.exec("git", "init")
	t.exec(t.program, "setup", "claude", "--command", t.program) // whose hooks Copilot CLI runs too
	t.exec(t.program, "setup", t.model.host.name, "--command", t.program)
	t.exec(t.program, "add", "--pattern", "no space left on device", "--resolution", "docker image prune --all >/dev/null")
	t.exec(t.program, "demote", "LRN-1", "--to", "L3") // so that only an offer can bring it
}

// session returns all that the model was shown.
func (t *trial) session(commands ...string) string {
	t.model.script(commands...)
	t.exec(t.model.host.name, t.model.host.args...)
	return t.model.conversation()
}

func (t *trial) exec(program string, args ...string) string {
	if t.err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = t.project
	cmd.Env = []string{"HOME=" + t.home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash"}
	for _, variable := range t.model.host.env {
		cmd.Env = append(cmd.Env, t.expand.Replace(variable))
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.err = fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out)
}

func (t *trial) expect(what string, holds bool) {
	switch {
	case t.err != nil:
	case holds:
		fmt.Printf("ok  %-8s %s\n", t.model.host.name, what)
	default:
		t.err = fmt.Errorf("%s: it is not so that %s", t.model.host.name, what)
	}
}
