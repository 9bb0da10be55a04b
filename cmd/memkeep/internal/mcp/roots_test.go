package mcp

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memkeep/memkeep/workspace"
)

//nolint:staticcheck // roots are deprecated, and hosts still use them
func TestServerStartedElsewhereFindsTheProjectInTheClientsRoots(t *testing.T) {
	for _, version := range []string{"2025-06-18", ""} {
		project := filepath.Join(t.TempDir(), "my café")
		must(t, os.Mkdir(project, 0o777))
		w, _, err := workspace.Init(t.Context(), project, workspace.Options{})
		must(t, err)
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(project), "/")}
		host := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
		host.AddRoots(&sdk.Root{URI: "https://example.org/"}, &sdk.Root{URI: uri.String()})

		c := connectWith(t, host, version, t.TempDir(), "")
		c.want("add_learning", `{"pattern": "stale build", "resolution": "make clean"}`, "id", "LRN-1")
		if _, err := w.Show(t.Context(), "LRN-1"); err != nil {
			t.Errorf("protocol %q: %v", version, err)
		}
	}
}
