package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/workspace/internal/shell"
)

func job(text string) shell.Command {
	line := shell.Parse(text)
	return line.Commands[line.Job("")]
}

func TestALinesJobAndWhetherItsExitCodeIsHidden(t *testing.T) {
	for _, c := range []struct {
		line, text, program string
		hidden              bool
	}{
		{"cd app && X=1 python3.12 -m pytest -q", "X=1 python3.12 -m pytest -q", "pytest", false},
		{"sudo -E timeout 60 uv run ./tools/seed.py", "sudo -E timeout 60 uv run ./tools/seed.py", "seed.py", false},
		{"make test 2>&1 | tail -20", "make test", "make", true},
		{"make; echo $?", "make", "make", true},
		{"npm ci || true", "npm ci", "npm", true},
		{"cat schema.sql | psql app", "cat schema.sql | psql app", "psql", false},
		{"psql app < schema.sql > out.log", "psql app < schema.sql", "psql", false},
		{`bash -lc 'cd web && npm test'`, "npm test", "npm", false},
		{"docker-compose up", "docker-compose up", "docker", false},
		{"bin/test core", "bin/test core", "./test", false},
		{"npm run 'unclosed", "npm run 'unclosed", "npm", false},
	} {
		got := job(c.line)
		if hidden := shell.Parse(c.line).HidesExit; got.Text != c.text || got.Program != c.program || hidden != c.hidden {
			t.Errorf("%q: got %q, %q, %v", c.line, got.Text, got.Program, hidden)
		}
	}
}

func TestWhatACommandDoes(t *testing.T) {
	effect := func(c shell.Command) string {
		switch {
		case slices.ContainsFunc(c.Writes, func(file string) bool { return shell.KindOf(file) == shell.Source }):
			return "edits source"
		case slices.ContainsFunc(c.Writes, func(file string) bool { return shell.KindOf(file) == shell.Configuration }):
			return "edits configuration"
		case c.Reads():
			return "reads"
		case c.Destroys():
			return "destroys"
		}
		return "acts"
	}
	for want, lines := range map[string][]string{
		"reads": {"ls -la", "git status", "git stash list", "sed -n 1,9p a.py", "kubectl get pods", "docker compose ps", "pip list | grep x",
			"node --version", `python -c "import x"`, "grep -r x . > /dev/null", "for f in *.go; do wc $f; done"},
		"edits source": {"echo x > a.py", "cat <<EOF >> a.go\nx\nEOF", "sed -i 's/a/b/' a.py", "perl -pi -e 's/a/b/' a.pl", "patch -p1 < fix.diff",
			"git apply fix.diff", "git checkout .", "git checkout -- a.py", "echo x | tee a.rs", "cp old.py a.py", "python3 - <<EOF\nopen('a','w').write('')\nEOF"},
		"edits configuration": {"echo six >> requirements-dev.txt", "sed -i.bak 's/1/2/' package.json", "echo A=1 > .env"},
		"acts": {"mkdir -p a", "touch a/__init__.py", "pip install six", "export A=1", "cp .env.example .env", "make deps > build.log",
			"git pull --rebase", "go get example.com/a", "docker compose down", "chmod +x a.sh"},
		"destroys": {"rm -rf node_modules", "git reset --hard", "git push -f", "git clean -fd", "git checkout -- yarn.lock", "helm uninstall app",
			"terraform destroy", "terraform force-unlock 7",
			"docker compose down -v", "kubectl delete pod a", `psql -c "DROP TABLE a"`, "sudo rm /var/lock/a", "find . -name '*.pyc' -delete"},
	} {
		for _, line := range lines {
			if got := effect(job(line)); got != want {
				t.Errorf("%q %s, want: %s", line, got, want)
			}
		}
	}
}

func TestWhichCommandsDoTheSameJob(t *testing.T) {
	for _, c := range []struct {
		failed, later   string
		unstarted       bool
		same, different bool
	}{
		{failed: "npm test", later: "npm test -- cart", same: true},
		{failed: "pytest tests/a.py", later: "pytest -v tests/a.py::test_one", same: true},
		{failed: "pytest a.py", later: "bin/test a.py", same: true, different: true},
		{failed: "pytest a.py", later: "bin/test b.py", unstarted: true, same: true, different: true},
		{failed: "python x.py", later: "LANG=C.UTF-8 python x.py", same: true, different: true},
		{failed: "npm install", later: "npm install --legacy-peer-deps", same: true, different: true},
		{failed: "docker-compose up", later: "docker compose up", same: true, different: true},
		{failed: "pip install psycopg2", later: "pip install psycopg2-binary", same: true, different: true},
		{failed: "pytest a.py", later: "pytest b.py"},
		{failed: "pytest a.py", later: "black a.py"},
		{failed: "pytest", later: "pytest --version"},
		{failed: "pytest", later: "pip install pytest", unstarted: true},
		{failed: "npm test", later: "go test ./..."},
		{failed: "make", later: "make deps"},
		{failed: "terraform plan", later: "terraform init"},
		{failed: `python -c "import a"`, later: `python -c "import b"`},
	} {
		failed, later := job(c.failed), job(c.later)
		same := failed.SameJob(later, c.unstarted)
		if different := same && failed.GoesFurther(later); same != c.same || different != c.different {
			t.Errorf("%q, then %q: the same job: %v; in another way: %v", c.failed, c.later, same, different)
		}
	}
}

func TestWhetherAProgramCouldNotStart(t *testing.T) {
	for message, want := range map[string]bool{
		"bash: line 1: python3: command not found":    true,
		"/usr/bin/python3: No module named pytest":    true,
		"ModuleNotFoundError: No module named 'yaml'": false,
		"sh: 1: psql: not found":                      false,
	} {
		if got := job("python3 -m pytest").CouldNotStart(message); got != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}

func TestWhichCommandsAResolutionQuotes(t *testing.T) {
	for _, c := range []struct {
		resolution, command string
		want                bool
	}{
		{"Run `docker compose up -d redis`", "docker compose up -d redis", true},
		{"Run `docker compose up -d redis`", "docker compose up -d db", false},
		{"Redis is down: docker compose up -d redis.", "docker compose up -d redis", true},
		{"`cd web && npm ci`", "npm ci --no-audit", true},
		{"`terraform force-unlock <id>`", "terraform force-unlock 7f3", true},
		{"terraform force-unlock LOCK_ID", "terraform force-unlock 7f3", true},
		{"Use `bin/test a.py`", "bin/test b.py", true},
		{"`pip install six`", "python3 -m pip install six", true},
		{"Upgrade `npm` first", "npm ci", false},
		{"make sure that it runs", "make", false},
		{"Look at `git status`", "git status", false},
	} {
		if got := job(c.command).IsQuotedIn(c.resolution); got != c.want {
			t.Errorf("%q in %q: got %v", c.command, c.resolution, got)
		}
	}
}

func FuzzAnyLineIsRead(f *testing.F) {
	for _, seed := range []string{"", "|", "a |", "X=1", "env", "sudo", "> f", "time", "sh -c", "sh -c ''", "python -m", "a <<E\n", "f() { :; }",
		"sed -i", "git", "if a; then b; fi &", strings.Repeat("(", 5000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := shell.Parse(text)
		if job := line.Job(text); job >= len(line.Commands) || job < 0 && len(line.Commands) > 0 {
			t.Fatalf("the job of %q is %d", text, job)
		}
		for _, c := range line.Commands {
			_, _, _, _ = c.Destroys(), c.SameJob(c, true), c.IsQuotedIn("`"+text+"`"), c.FailsAsAnswer(text)
			if c.GoesFurther(c) {
				t.Errorf("%q goes further than itself", c.Text)
			}
		}
	})
}
