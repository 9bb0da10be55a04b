package doctor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/memkeep/memkeep/internal/nouserdata"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/doctor"
)

func TestEachFaultIsFoundAndHasAFix(t *testing.T) {
	const memory, sound = "state/memory.json", `{"learnings":[]}`
	token := "ghp_" + strings.Repeat("aB3x", 9)
	for name, c := range map[string]struct {
		file, content string
		check         doctor.Check
		want          doctor.Severity
	}{
		"nothing":            {memory, sound, doctor.Files, doctor.OK},
		"broken JSON":        {memory, `{"learnings":[`, doctor.Files, doctor.Problem},
		"an unknown health":  {memory, `{"health_status":{"overall":"FINE"}}`, doctor.Files, doctor.Warning},
		"damaged locks":      {"state/.memkeep/locks/table.json", "", doctor.Files, doctor.Problem},
		"an unknown setting": {"memkeep.json", `{"tears":{}}`, doctor.Config, doctor.Problem},
		"a secret":           {memory, `{"learnings":[{"pattern":"a","resolution":"` + token + `"}]}`, doctor.Secrets, doctor.Problem},
	} {
		root := t.TempDir()
		for _, file := range [][2]string{{memory, sound}, {c.file, c.content}} {
			path := filepath.Join(root, ".antigravity", file[0])
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(file[1]), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		h, err := access.New(root, access.Options{})
		if err != nil {
			t.Fatal(err)
		}
		exam := doctor.New(h)
		exam.Run(t.Context(), name, c.check)
		if len(exam.Findings) != 1 {
			t.Fatalf("%s: %+v", name, exam.Findings)
		}
		found := exam.Findings[0]
		lacksFix := found.Fix == "" && c.want != doctor.OK
		if found.Severity != c.want || lacksFix || strings.Contains(found.Message, token) {
			t.Errorf("%s: %+v", name, found)
		}
	}
}
