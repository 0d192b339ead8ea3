// Package clients tests the real binary with clients that others wrote: the JDK's HttpClient, and
// the usual GraphQL packages from npm. The programs that it runs are in ./java and ./node.
package clients

import (
	"testing"

	"github.com/waypost/waypost/internal/apitest"
	"github.com/waypost/waypost/internal/pgtest"
	"github.com/waypost/waypost/internal/proctest"
	"github.com/waypost/waypost/models"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func startServer(t *testing.T) (*proctest.Process, *apitest.Client) {
	t.Helper()
	server := proctest.Start(t, proctest.Options{})
	return server, apitest.New(t, server.URL, server.Key)
}

// linksByDestination reads every link, and fails if two lead to the same place.
func linksByDestination(t *testing.T, api *apitest.Client) map[string]*models.Link {
	t.Helper()
	links := map[string]*models.Link{}
	for arguments := (apitest.Object{"first": models.MaxPageSize}); ; {
		page := api.Links(arguments)
		for _, edge := range page.Edges {
			if links[edge.Node.DestinationURL] != nil {
				t.Fatalf("%s has two links", edge.Node.DestinationURL)
			}
			links[edge.Node.DestinationURL] = edge.Node
		}
		if !page.PageInfo.HasNextPage {
			return links
		}
		arguments["after"] = page.PageInfo.EndCursor
	}
}
