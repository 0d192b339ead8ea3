package store

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/models"
)

// An imported link was printed at an address on its old host. If it is not on that domain here, it has a row in
// printed_codes, and answers there too whenever its workspace has registered the host.

// PrintedCode is an address at which an imported link was printed.
type PrintedCode struct {
	// Host has the form that destination.WithoutWWW gives. It is empty if it is unknown.
	Host string
	Code string
	// DomainID is that of the link, which has or had the same code there.
	DomainID int64
}

// PrintedLink is a link outside the trash, under one of its printed codes.
type PrintedLink struct {
	PrintedCode
	DestinationURL string
	// FirstURL is the destination with which the link was imported.
	FirstURL string
}

// printedHostSQL is destination.WithoutWWW for the host of the domain d.
const printedHostSQL = `regexp_replace(d.host, '^www\.', '')`

// mayAnswerSQL is true if the domain d answers for the printed code p of the link l, or may have done so before its
// host was known. It never crosses workspaces.
const mayAnswerSQL = `d.workspace_id = p.workspace_id AND d.id <> l.domain_id AND NOT d.is_removed
	AND (p.host = ` + printedHostSQL + ` OR l.domain_id = 1 AND d.id > p.last_domain_id)`

// printedTargetsSQL has the columns of targetsSQL, for the key called wanted.
// A link whose host is unknown gives way to every code that the domain has of its own.
const printedTargetsSQL = `
	SELECT l.id AS link_id, l.workspace_id, d.id AS domain_id, p.folded_code, p.code,
		l.is_custom OR l.code <> p.code AS is_custom, true AS is_former,
		l.destination_url, coalesce(l.behaviour, '') AS behaviour,
		l.deleted_at IS NOT NULL AS is_deleted, false AS is_erased, p.host = '' AS is_presumed
	FROM domains d,
		LATERAL (SELECT * FROM printed_codes
			WHERE workspace_id = d.workspace_id AND folded_code = wanted.folded_code OFFSET 0) AS p,
		LATERAL (SELECT * FROM links WHERE id = p.link_id AND erased_at IS NULL OFFSET 0) AS l
	WHERE wanted.domain_id <> 1 AND d.id = wanted.domain_id AND ` + mayAnswerSQL + `
		AND (p.host = ` + printedHostSQL + ` OR p.host = '' AND NOT EXISTS (
			SELECT FROM links WHERE domain_id = d.id AND folded_code = p.folded_code
			UNION ALL
			SELECT FROM former_codes WHERE domain_id = d.id AND folded_code = p.folded_code
			UNION ALL
			SELECT FROM printed_codes
			WHERE workspace_id = d.workspace_id AND folded_code = p.folded_code AND host = ` + printedHostSQL + `
			OFFSET 0))`

// printedKeysSQL lists the keys under which other domains may have the link l in a cache.
const printedKeysSQL = `
	SELECT d.id AS domain_id, p.folded_code
	FROM (SELECT * FROM printed_codes WHERE link_id = l.id OFFSET 0) AS p JOIN domains d ON ` + mayAnswerSQL

// printedKeysColumn reads those keys into Link.PrintedKeys.
const printedKeysColumn = `(
	SELECT json_agg(json_build_object('DomainID', domain_id, 'FoldedCode', folded_code))
	FROM (` + printedKeysSQL + `) AS printed) AS printed_keys`

// printedRows is what a write has read of the codes that it needs, and what it adds.
type printedRows struct {
	// links has the workspace's links outside the trash that were printed with each code.
	links map[string][]PrintedLink
	// stored has the address of each row, also of the links in the trash. Its keys have no DomainID.
	stored map[PrintedCode]bool
	added  []PrintedCode
}

const printedLinksSQL = `
	SELECT p.host, p.code, l.domain_id, l.destination_url, l.deleted_at IS NOT NULL,
		CASE WHEN l.version > 1 THEN
			(SELECT destination_url FROM link_versions WHERE link_id = l.id ORDER BY replaced_by LIMIT 1) END
	FROM unnest($2::text[]) AS wanted (folded_code),
		LATERAL (SELECT host, code, link_id FROM printed_codes
			WHERE workspace_id = $1 AND folded_code = wanted.folded_code OFFSET 0) AS p,
		LATERAL (SELECT id, domain_id, destination_url, deleted_at, version FROM links
			WHERE id = p.link_id OFFSET 0) AS l`

// queueRead reads the workspace's rows under some folded codes, each once and in the order of the index.
func (p *printedRows) queueRead(reads *statements, workspaceID models.WorkspaceID, foldedCodes []string) {
	if len(foldedCodes) == 0 {
		return
	}
	foldedCodes = slices.Compact(slices.Sorted(slices.Values(foldedCodes)))
	reads.Queue(printedLinksSQL, workspaceID, foldedCodes).Query(p.read)
}

func (p *printedRows) read(rows pgx.Rows) error {
	p.links = map[string][]PrintedLink{}
	p.stored = map[PrintedCode]bool{}

	var link PrintedLink
	var isDeleted bool
	var firstURL *string
	columns := parameters{&link.Host, &link.Code, &link.DomainID, &link.DestinationURL, &isDeleted, &firstURL}
	_, err := pgx.ForEachRow(rows, columns, func() error {
		p.stored[PrintedCode{Host: link.Host, Code: link.Code}] = true
		link.FirstURL = link.DestinationURL
		if firstURL != nil {
			link.FirstURL = *firstURL
		}
		if !isDeleted {
			p.links[link.Code] = append(p.links[link.Code], link)
		}
		return nil
	})
	return err
}

// PrintedLinks returns the workspace's links that were printed with a code. Its fold must be among the write's needs.
func (w *LinkWriter) PrintedLinks(code string) []PrintedLink { return w.printed.links[code] }

// AddPrinted records where a link was printed. The link may be one that this write adds.
// The code's fold must be among the write's needs.
func (w *LinkWriter) AddPrinted(code PrintedCode) {
	w.printed.added = append(w.printed.added, code)
}

// queuePrinted stores the printed addresses of new links, and of links that were there already.
func (w *LinkWriter) queuePrinted() {
	if len(w.printed.added) == 0 {
		return
	}
	// newIDs has the id of each new link under each of its addresses, without a host.
	newIDs := make(map[PrintedCode]int64, len(w.added))
	for _, link := range w.added {
		newIDs[PrintedCode{Code: link.Code, DomainID: link.DomainID}] = link.ID
		for _, code := range link.FormerCodes {
			newIDs[PrintedCode{Code: code, DomainID: link.DomainID}] = link.ID
		}
	}

	var taken, ofNewLinks, ofOldLinks []PrintedCode
	var linkIDs []int64
	isSeen := make(map[PrintedCode]bool, len(w.printed.added))
	for _, printed := range w.printed.added {
		if isSeen[printed] {
			continue
		}
		isSeen[printed] = true

		if printed.Host != "" && w.printed.stored[PrintedCode{Host: printed.Host, Code: printed.Code}] {
			taken = append(taken, printed)
		}
		id, isNew := newIDs[PrintedCode{Code: printed.Code, DomainID: printed.DomainID}]
		if isNew {
			ofNewLinks = append(ofNewLinks, printed)
			linkIDs = append(linkIDs, id)
		} else {
			ofOldLinks = append(ofOldLinks, printed)
		}
	}

	if len(taken) > 0 {
		w.writes.Queue(freePrintedSQL, w.printedColumns(taken)...)
	}
	if len(ofNewLinks) > 0 {
		w.writes.Queue(printNewLinksSQL, append(w.printedColumns(ofNewLinks), linkIDs)...)
	}
	if len(ofOldLinks) > 0 {
		domainIDs := column(ofOldLinks, func(p PrintedCode) int64 { return p.DomainID })
		positions := column(ofOldLinks, func(PrintedCode) int64 { return w.nextPosition() })
		w.writes.Queue(printOldLinksSQL, append(w.printedColumns(ofOldLinks), domainIDs, positions, w.now)...)
	}
}

// printedColumns returns the first four parameters of each statement below.
func (w *LinkWriter) printedColumns(codes []PrintedCode) parameters {
	return parameters{
		w.workspaceID,
		column(codes, func(p PrintedCode) string { return p.Host }),
		column(codes, func(p PrintedCode) string { return p.Code }),
		column(codes, func(p PrintedCode) string { return shortcode.Fold(p.Code) }),
	}
}

// freePrintedSQL takes an address from a link in the trash, for the link that is imported in its place.
const freePrintedSQL = `
	DELETE FROM printed_codes WHERE ctid = ANY(ARRAY(
		SELECT old.ctid FROM unnest($2::text[], $3::text[], $4::text[]) AS given (host, code, folded_code),
			LATERAL (SELECT ctid FROM printed_codes WHERE workspace_id = $1
				AND (folded_code, code, host) = (given.folded_code, given.code, given.host) OFFSET 0) AS old))`

const printNewLinksSQL = `
	INSERT INTO printed_codes (workspace_id, last_domain_id, host, code, folded_code, link_id)
	VALUES ($1, (SELECT max(id) FROM domains),
		unnest($2::text[]), unnest($3::text[]), unnest($4::text[]), unnest($5::bigint[]))`

// printOldLinksSQL replaces a link's unknown host with the one that has become known. Any domain may have answered
// for the link until then, so last_domain_id is 0, which keeps them all among its printed keys.
// The entry in the link log makes every replica read those keys again.
const printOldLinksSQL = `
	WITH given AS (
		SELECT given.*, found.link_id
		FROM unnest($2::text[], $3::text[], $4::text[], $5::bigint[], $6::bigint[])
				AS given (host, code, folded_code, domain_id, position),
			LATERAL (
				SELECT id AS link_id FROM links WHERE workspace_id = $1
					AND (domain_id, folded_code, code) = (given.domain_id, given.folded_code, given.code) UNION ALL
				SELECT link_id FROM former_codes WHERE workspace_id = $1
					AND (domain_id, folded_code, code) = (given.domain_id, given.folded_code, given.code)
				LIMIT 1) AS found),
	logged AS (
		INSERT INTO link_changes (position, at, workspace_id, link_id, domain_id, kind, folded_code, is_import)
		SELECT position, $7, $1, link_id, domain_id, '` + string(Printed) + `', folded_code, true FROM given),
	replaced AS (
		DELETE FROM printed_codes WHERE ctid = ANY(ARRAY(
			SELECT old.ctid FROM given, LATERAL (SELECT ctid FROM printed_codes
				WHERE link_id = given.link_id AND code = given.code AND host = '' OFFSET 0) AS old
			WHERE given.host <> '')))
	INSERT INTO printed_codes (workspace_id, link_id, last_domain_id, folded_code, code, host)
	SELECT $1, link_id, CASE host WHEN '' THEN (SELECT max(id) FROM domains) ELSE 0 END, folded_code, code, host
	FROM given ON CONFLICT DO NOTHING`
