package backup_test

import (
	"strings"
	"testing"
)

// openByDefault gives a new role, and all others, rights to whatever is made in the database from now on.
func (site deployment) openByDefault() (role string) {
	role = site.text(`SELECT 'anon_of_' || current_database()`)
	site.exec(strings.ReplaceAll(`CREATE ROLE anon;
		ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon;
		ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON SEQUENCES TO anon;
		ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC;
		CREATE TABLE not_ours (id int)`, "anon", role))
	return role
}

// openTables lists the tables and sequences to which any role but their owner has a right.
func (site deployment) openTables() string {
	return site.text(`SELECT DISTINCT relname::text FROM pg_class, aclexplode(relacl)
		WHERE relnamespace = 'public'::regnamespace AND grantee <> relowner ORDER BY 1`)
}

func TestDefaultPrivilegesOpenNoTableOfANewOrRestoredInstance(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	site.openByDefault()
	server := site.serve()
	equal(t, "the open tables", site.openTables(), "not_ours")

	server.checkWorks(t)

	site.overwrite(server, site.backUp())
	equal(t, "the open tables after a restore", site.openTables(), "not_ours")
}

func TestAnUpgradeTakesDefaultRightsBackAndALaterOneKeepsAnOperatorsGrant(t *testing.T) {
	t.Parallel()
	site := withOutsideDatabase(t)
	role := site.openByDefault()
	site.exec(string(readFile(t, "testdata/database-6/database.sql")))
	contains(t, site.openTables(), "api_keys", "api_keys_id_seq", "clicks_0")
	site.serve().process.Terminate()
	equal(t, "the open tables", site.openTables(), "not_ours")

	site.exec(`GRANT SELECT ON links TO ` + role)
	check(t, site.store().MigrateThrough(t.Context(), nextRelease))
	equal(t, "the open tables after a later migration", site.openTables(), "links\nnot_ours")
}
