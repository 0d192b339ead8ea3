package faults_test

import (
	"testing"

	"github.com/waypost/waypost/internal/apitest"
	"github.com/waypost/waypost/internal/proctest"
)

// subscriber follows the clicks across sockets and servers, with nothing but its last cursor.
type subscriber struct {
	t      *testing.T
	socket *apitest.Socket
	cursor string
	ids    []string
}

func newSubscriber(t *testing.T, server *proctest.Process) *subscriber {
	t.Helper()
	return &subscriber{t: t, cursor: apitest.Result[string](api(t, server), `{ result: latestClickCursor }`, nil)}
}

func (s *subscriber) resume(server *proctest.Process) {
	s.t.Helper()
	s.hangUp()
	s.socket = api(s.t, server).Watch(apitest.Object{"after": s.cursor})
}

func (s *subscriber) hangUp() {
	if s.socket != nil {
		_ = s.socket.Conn.Close() // Its server may be dead already.
	}
}

// readUpTo reads until it has seen this many clicks in all.
func (s *subscriber) readUpTo(total int) {
	s.t.Helper()
	for len(s.ids) < total {
		edge := s.socket.NextClick()
		s.cursor, s.ids = edge.Cursor, append(s.ids, edge.Node.ID)
	}
}
