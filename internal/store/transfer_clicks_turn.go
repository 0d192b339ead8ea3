package store

import (
	"context"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/models"
)

// An import whose batch is refused must look all of its keys up again. Small imports that keep coming would do that to
// a large one for ever. So a refused import takes its workspace's turn, and ImportClicks then refuses all others.
// The turn only saves work: it is LastImport that keeps a click from being stored twice.

// isAnothersTurnSQL tells whether the row of imported_key_states called state keeps the import $2 waiting.
// The turn of an import that was killed, or whose client has stopped reading, ends by itself.
const isAnothersTurnSQL = `coalesce(
	state.turn_holder <> $2 AND abs(extract(epoch FROM clock_timestamp() - state.turn_at)) < 15, false)`

// Importer tells one import of clicks from the others into its workspace.
type Importer struct {
	WorkspaceID models.WorkspaceID
	ID          int64
}

// NewImporter makes an Importer with an id of its own.
func NewImporter(workspaceID models.WorkspaceID) Importer {
	return Importer{WorkspaceID: workspaceID, ID: rand.Int64()}
}

// TakeImportTurn gives an import its workspace's turn for the next 15 seconds, unless another has it.
func (s *Store) TakeImportTurn(ctx context.Context, importer Importer) (hasTurn bool, err error) {
	const sql = `
		INSERT INTO imported_key_states AS state (workspace_id, turn_holder, turn_at) VALUES ($1, $2, clock_timestamp())
		ON CONFLICT (workspace_id) DO UPDATE SET turn_holder = $2, turn_at = clock_timestamp()
		WHERE NOT ` + isAnothersTurnSQL + `
		RETURNING true`
	err = s.atOnce(ctx, "take the turn to import clicks", func(writes *statements) {
		writes.Queue(sql, importer.WorkspaceID, importer.ID).Query(func(rows pgx.Rows) error {
			hasTurn = rows.Next()
			return nil
		})
	})
	return hasTurn, err
}

// EndImportTurn lets other imports write again, if this one has the turn.
func (s *Store) EndImportTurn(ctx context.Context, importer Importer) error {
	const sql = `
		UPDATE imported_key_states SET turn_holder = NULL, turn_at = NULL WHERE workspace_id = $1 AND turn_holder = $2`
	return s.atOnce(ctx, "end the turn to import clicks", func(writes *statements) {
		writes.Queue(sql, importer.WorkspaceID, importer.ID)
	})
}
