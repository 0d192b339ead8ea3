package doctor_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/proctest"
	"github.com/waypost/waypost/internal/testkit/storetest"
)

// serveSummarisedClicks starts a server with a summary of four blocks, which have a click each on 1 to 4 March.
// It returns the path of a backup of them too.
func serveSummarisedClicks(t *testing.T) (server *proctest.Process, backup string) {
	server = proctest.Start(t, proctest.Options{})
	client := apitest.New(t, server.URL, server.Key)
	client.MustCreate(apitest.Object{"destinationUrl": "https://example.com/", "code": "sale"})

	db, resume := storetest.PauseMaintenance(t, server.DatabaseURL)
	for _, day := range []string{"01", "02", "03", "04"} {
		file := "code,clicked_at\nsale,2024-03-" + day + "T10:00:00Z\n"
		answer := client.Do(http.MethodPost, "/v1/imports?clicks=true", file, client.Credentials()...)
		if answer.Status != http.StatusOK {
			t.Fatalf("the import gave %d: %s", answer.Status, answer.Body)
		}
		_, err := db.Seal(t.Context())
		check(t, err)
	}
	_, err := storetest.Connect(t, server.DatabaseURL).
		Exec(t.Context(), `UPDATE click_blocks SET tier = $1`, int16(block.FullTier))
	check(t, err)
	_, err = db.CombineBlocks(t.Context())
	check(t, err)
	resume()

	backup = filepath.Join(t.TempDir(), "sound.gz")
	runBeside(t, server, "backup", backup)
	return server, backup
}

// runBeside runs a command with a server's settings. It must succeed.
func runBeside(t *testing.T, server *proctest.Process, arguments ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), proctest.Binary(t), arguments...)
	command.Env = settingsOf(server)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("waypost %v: %v: %s", arguments, err, output)
	}
}

func expectStats(t *testing.T, server *proctest.Process, want string) {
	t.Helper()
	// A summary can answer the statistics, and the log needs the blocks themselves.
	const query = `{ stats { clicks breakdown(by: LINK) { clicks } } clicks { nodes { id } } }`
	answer := apitest.New(t, server.URL, server.Key).GraphQL(query, nil)
	if !strings.Contains(answer.Body, want) {
		t.Errorf("the statistics are %s, want %s", answer.Body, want)
	}
}

const secondBlock = `(SELECT id FROM click_blocks WHERE kind = 'clicks' AND first_position = 2)`

func TestADamagedBlockIsFoundAndCanBeGivenUpAsTheManualSays(t *testing.T) {
	t.Parallel()
	server, _ := serveSummarisedClicks(t)
	examine(t, server).expect("ok", "stored clicks", "checked: 5 of 5")

	execute(t, server.DatabaseURL, `UPDATE click_block_parts SET data = data || '\x00' WHERE block_id = `+secondBlock)
	found := examine(t, server).
		find("FAIL", "stored clicks", "workspace 1, from 2024-03-02T10:00:00Z", "Deal with damaged clicks")
	expectStats(t, server, "are damaged")
	runBeside(t, server, "backup", filepath.Join(t.TempDir(), "damaged.gz"))

	manual, err := os.ReadFile(filepath.Join(proctest.ModuleRoot(t), "docs/monitoring.md"))
	check(t, err)
	giveUp := regexp.MustCompile("(?s)## Deal with damaged clicks.*?```sql\n(.*?)```").FindSubmatch(manual)
	blockID := regexp.MustCompile(`block (\d+)`).FindStringSubmatch(found.text)
	execute(t, server.DatabaseURL, strings.ReplaceAll(string(giveUp[1]), "BLOCK_ID", blockID[1]))

	examine(t, server).expect("ok", "stored clicks", "checked: 3 of 3")
	expectStats(t, server, `{"clicks":3,"breakdown":[{"clicks":3}]}`)
}

func TestMissingPartsAreFoundAndABackupBringsThemBack(t *testing.T) {
	t.Parallel()
	server, backup := serveSummarisedClicks(t)
	execute(t, server.DatabaseURL,
		`DELETE FROM click_block_parts WHERE block_id = (SELECT id FROM click_blocks WHERE kind = 'summary')`)
	examine(t, server).expect("WARN", "stored clicks", "no click is lost")
	execute(t, server.DatabaseURL, `DELETE FROM click_block_parts WHERE part = 1 AND block_id = `+secondBlock)
	examine(t, server).expect("FAIL", "stored clicks", "from 2024-03-02T10:00:00Z")

	server.Terminate()
	runBeside(t, server, "restore", "--overwrite", backup)
	server.Restart()
	examine(t, server).expect("ok", "stored clicks", "checked: 5 of 5")
	expectStats(t, server, `{"clicks":4,"breakdown":[{"clicks":4}]}`)
}
