package mcp

import (
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memkeep/memkeep/cmd/memkeep/internal/hosts"
)

// rootsRequest names the server's question for the client's roots, and the answer to it.
const rootsRequest = "roots"

// clientRoots holds the folders that the client has open. They lead to the project when a host starts the server
// outside it. It is safe for concurrent use.
type clientRoots struct{ folders atomic.Pointer[[]string] }

func (c *clientRoots) get() []string {
	if folders := c.folders.Load(); folders != nil {
		return *folders
	}
	return nil
}

func (c *clientRoots) forget() { c.folders.Store(nil) }

// take keeps the roots that a call carries, and reports whether it carries any answer.
func (c *clientRoots) take(call *sdk.CallToolRequest) bool {
	answer, answered := call.Params.InputResponses[rootsRequest].(*sdk.ListRootsResult) //nolint:staticcheck // hosts still name the project this way
	if !answered || answer == nil {
		return len(call.Params.InputResponses) > 0
	}
	var folders []string
	for _, root := range answer.Roots {
		if root == nil {
			continue
		}
		if folder := hosts.PathOf(root.URI); folder != "" {
			folders = append(folders, folder)
		}
	}
	c.folders.Store(&folders)
	return true
}

func offersRoots(call *sdk.CallToolRequest) bool {
	capabilities := call.ClientCapabilities()
	return capabilities != nil && capabilities.RootsV2 != nil //nolint:staticcheck // as above
}

// askForRoots is a result on which the SDK gets the client's roots, and repeats the call with them.
func askForRoots() *sdk.CallToolResult {
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{rootsRequest: &sdk.ListRootsParams{}}} //nolint:staticcheck // as above
}
