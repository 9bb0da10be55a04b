package logs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/memkeep/memkeep/search/logs"
)

func withFix(t *testing.T, log, pattern string) *logs.Report {
	t.Helper()
	report := analyze(t, log, logs.Options{})
	err := report.FindFixes(10, func(string) ([]logs.Fix, error) {
		return []logs.Fix{{ID: "LRN-1", Pattern: pattern, Resolution: "do the thing"}}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// The pairs are model-labelled.
func TestFixesDescribeTheirError(t *testing.T) {
	for _, c := range []struct {
		log         string
		right, near []string
	}{
		{"2026-02-02T10:00:00Z ERROR Error acquiring the state lock: ConditionalCheckFailedException request 7919",
			[]string{"Error acquiring the state lock", "ConditionalCheckFailedException", "Terraform cannot acquire state lock", "terraform state lock error",
				"Terraform apply hangs with Error acquiring the state lock after a cancelled job"},
			[]string{"Error", "lock file is out of date", "state bucket is missing", "request failed"}},
		{"ModuleNotFoundError: No module named 'yaml'",
			[]string{"No module named 'yaml'", "ModuleNotFoundError for yaml", "python: module yaml not found"},
			[]string{"ModuleNotFoundError: No module named 'requests'", "No module named requests", "ImportError: cannot import name 'yaml'"}},
		{"ERROR could not connect to postgres at 10.0.0.4:5432: connection refused",
			[]string{"postgres connection refused", "Connection refused by Postgres on startup", "could not connect to postgres at 10.9.9.9:5432"},
			[]string{"could not connect to redis at 10.0.0.4:6379: connection refused", "postgres is slow", "connection reset by peer", "redis connection refused"}},
		{"container web exited with code 137",
			[]string{"container exits with code 137", "exit code 137"},
			[]string{"container web exited with code 1", "container web exited with code 139"}},
		{"Warning  Failed  pod/api-7d9f  Error: container api was OOMKilled",
			[]string{"OOMKilled", "api pod OOM killed", "Pods get OOMKilled"},
			[]string{"container api is in CrashLoopBackOff", "api is slow"}},
		{"src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
			[]string{"TS2322 string not assignable to number", "src/b.ts(9,1): error TS2322: Type 'string' is not assignable to type 'number'."},
			[]string{"error TS2345: Argument of type 'string' is not assignable to type 'number'"}},
		{"Error: listen EADDRINUSE: address already in use :::3000",
			[]string{"EADDRINUSE on port 3000", "address already in use"},
			[]string{"Error: listen EACCES: permission denied 0.0.0.0:80", "name already in use"}},
		{"bash: line 1: jq: command not found",
			[]string{"jq: command not found"},
			[]string{"yq: command not found", "bash: line 1: terraform: command not found"}},
		{`Error from server (Forbidden): pods "api" is forbidden: failed quota: compute: must specify requests.cpu`,
			[]string{"failed quota: must specify requests.cpu", "pods must specify CPU requests under a quota"},
			[]string{"pods is forbidden: User cannot list resource", "disk quota exceeded"}},
		{"ERROR x509: certificate signed by unknown authority",
			[]string{"x509 unknown authority", "certificate signed by unknown authority behind the proxy"},
			[]string{"x509: certificate has expired or is not yet valid"}},
		{"ERROR write /var/lib/data/4.tmp: no space left on device",
			[]string{"No space left on device", "docker build fails: no space left on device"},
			[]string{"no such device", "write /var/lib/data/4.tmp: permission denied"}},
		{"    State:  Waiting\n      Reason:  CrashLoopBackOff\n    Last State:  Terminated\n      Reason:  OOMKilled\n      Exit Code:  137",
			[]string{"Pod OOMKilled with exit code 137, then CrashLoopBackOff", "CrashLoopBackOff after OOMKilled"},
			[]string{"CrashLoopBackOff with exit code 1: the config map is missing", "CrashLoopBackOff: liveness probe fails", "ImagePullBackOff while waiting"}},
		{"ERROR 连接数据库失败", []string{"连接数据库失败"}, []string{"写入文件失败"}},
	} {
		for _, pattern := range c.right {
			isFixed := func(c logs.Cluster) bool { return len(c.Fixes) == 1 }
			if !slices.ContainsFunc(withFix(t, c.log, pattern).Clusters, isFixed) {
				t.Errorf("%q is no fix for %q", pattern, c.log)
			}
		}
		for _, pattern := range c.near {
			if fixes := withFix(t, c.log, pattern).Clusters[0].Fixes; len(fixes) > 0 {
				t.Errorf("%q is a fix for %q, at %v", pattern, c.log, fixes[0].Confidence)
			}
		}
	}
}

func TestAnExactFixShutsOutItsNearTwin(t *testing.T) {
	report := analyze(t, "ERROR shard1 connection refused by broker", logs.Options{})
	err := report.FindFixes(1, func(string) ([]logs.Fix, error) {
		return []logs.Fix{
			{ID: "LRN-2", Pattern: "shard12 connection refused by broker", Resolution: "restart shard12"},
			{ID: "LRN-1", Pattern: "shard1 connection refused by broker", Resolution: "restart shard1"},
		}, nil
	})
	if fixes := report.Clusters[0].Fixes; err != nil || len(fixes) != 1 || fixes[0].ID != "LRN-1" {
		t.Errorf("got %v, %v; want LRN-1 alone", fixes, err)
	}
}

func TestAFixStandsBesideItsError(t *testing.T) {
	text := withFix(t, fixture(t, "terraform"), "Error acquiring the state lock").Text(2000)
	if !strings.Contains(text, "╵\nKnown fix: LRN-1 (confidence 1.00)") || strings.Contains(text, "memkeep add") {
		t.Errorf("got:\n%s", text)
	}
}

func TestAFixForTwoErrorsIsSpelledOutOnce(t *testing.T) {
	text := withFix(t, "ERROR upload: no space left on device\nERROR rotating the audit log: no space left on device\n", "no space left on device").Text(2000)
	if strings.Count(text, "do the thing") != 1 || !strings.Contains(text, "on device\nKnown fix: LRN-1 (confidence 1.00), as above\n") {
		t.Errorf("got:\n%s", text)
	}
}

func TestASummaryIsNotOfferedAsThePattern(t *testing.T) {
	for _, summary := range []string{"Found 2 errors.", "exit status 66"} {
		text := analyze(t, "checking 14 files\n"+summary+"\n", logs.Options{}).Text(2000)
		if !strings.Contains(text, "names the cause: memkeep add --pattern '...' ") {
			t.Errorf("got:\n%s", text)
		}
	}
}

func TestLookupsUseTheEventsOwnWordsAndAreBounded(t *testing.T) {
	var asked []string
	report := analyze(t, fixture(t, "python")+"INFO fine\n", logs.Options{All: true})
	err := report.FindFixes(5, func(words string) ([]logs.Fix, error) { asked = append(asked, words); return nil, nil })
	if got, want := strings.Join(asked, "|"), "ModuleNotFoundError: No module named 'yamlx'|charge failed\nValueError: order 7 has no card"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	asked = nil
	if err = report.FindFixes(1, func(words string) ([]logs.Fix, error) { asked = append(asked, words); return nil, nil }); err != nil || len(asked) != 1 {
		t.Errorf("got %q, %v; want one lookup", asked, err)
	}
}
