package contract

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

// things are a workspace's ids, names and cursors, by the names that probes use.
type things map[string]string

// clicksEach is how many a furnished workspace has, of people and of bots. The one that probes it has a single click.
const clicksEach = 3

// furnish gives the workspace of an ADMIN key one of everything, with a mark in every text. Its domain comes from an instance owner.
func (s *server) furnish(c, registrar *apitest.Client, mark string) things {
	in := &server{Client: c, t: s.t, receiver: s.receiver + "/" + mark}
	read := func(field string) string { return apitest.Result[string](c, `{ result: `+field+` }`, nil) }
	cursorOf := func(field string) string {
		return *apitest.Result[struct{ PageInfo models.PageInfo }](c, `{ result: `+field+` { pageInfo { endCursor } } }`, nil).PageInfo.EndCursor
	}
	has := things{
		"WORKSPACE":      c.Viewer().Workspace.ID,
		"WORKSPACE_NAME": "Team " + mark,
		"LINK_CURSOR":    read("latestLinkCursor"),
		"CLICK_CURSOR":   read("latestClickCursor"),
		"CODE":           "code-" + mark,
		"FORMER_CODE":    "former-" + mark,
		"HOSTED_CODE":    "hosted-" + mark,
		"HOST":           "go." + mark + ".example",
		"TAG":            "tag-" + mark,
		"OTHER_TAG":      "label-" + mark,
		"DESTINATION":    "https://" + mark + ".example/page",
		"WEBHOOK_URL":    in.receiver,
		"EMAIL":          "member-" + mark + "@example.com",
		"INVITED":        "invited-" + mark + "@example.com",
		"KEY_NAME":       "Key " + mark,
	}
	c.GraphQL(`mutation { renameWorkspace(name: "`+has["WORKSPACE_NAME"]+`")`+errorsField+` }`, nil)
	has["DOMAIN"] = apitest.Result[struct{ Domain models.Domain }](
		registrar,
		`mutation { result: createDomain(input: {host: "`+has["HOST"]+`"}) { domain { id } } }`,
		nil,
	).Domain.ID
	s.GraphQL(
		`mutation { assignDomain(id: "`+has["DOMAIN"]+`", workspaceId: "`+has["WORKSPACE"]+`")`+errorsField+` }`,
		nil,
	)
	// Tags are shown as first written, so a tag that is shared gives itself away by its capitals.
	link := func(code string, domain *string) string {
		return c.MustCreate(apitest.Object{
			"destinationUrl": has["DESTINATION"],
			"code":           code,
			"domain":         domain,
			"title":          "Title " + mark,
			"idempotencyKey": code,
			"tags":           []string{strings.ToUpper(has["TAG"]), strings.ToUpper(has["OTHER_TAG"])},
		}).ID
	}
	link(has["HOSTED_CODE"], new(has["HOST"]))
	has["TRASHED"] = c.Delete(apitest.Object{"id": link("trashed-"+mark, nil)}).Link.ID
	has["LINK"] = c.Update(
		apitest.Object{"id": link(has["FORMER_CODE"], nil), "code": has["CODE"], "idempotencyKey": has["CODE"]},
	).Link.ID
	for range clicksEach {
		c.Do(http.MethodGet, "/"+has["CODE"], "")
		c.Visit(has["CODE"], "Referer", "https://from-"+mark+".example/")
	}
	c.WaitForClicks(has["LINK"], clicksEach)
	has["KEY"] = apitest.Result[struct{ APIKey models.APIKey }](
		c,
		`mutation { result: createApiKey(input: {name: "`+has["KEY_NAME"]+`", scopes: [ADMIN]}) { apiKey { id } } }`,
		nil,
	).APIKey.ID
	has["WEBHOOK"] = in.newWebhook("LINK_BROKEN")
	has["DELIVERY"] = in.newDelivery(has["WEBHOOK"])
	in.newDelivery(has["WEBHOOK"])
	member := c.Join(has["EMAIL"], models.RoleViewer)
	has["ACCOUNT"], has["SIGN_IN"] = member.Viewer().Account.ID, apitest.Result[[]models.SignIn](member, `{ result: signIns { id } }`, nil)[0].ID
	c.Invite(has["INVITED"], models.RoleViewer)
	has["INVITATION"] = apitest.Result[[]models.Invitation](c, `{ result: invitations { id } }`, nil)[0].ID
	for name, field := range map[string]string{
		"PAGE": `links(first: 1)`, "TAG": `tags(first: 1)`, "CLICK_PAGE": `clicks(first: 1)`, "KEY": `apiKeys(first: 1)`, "AUDIT": `auditLog(first: 1)`,
		"HISTORY": `linkHistory(first: 1, linkId: "` + has["LINK"] + `")`, "DELIVERY": `webhookDeliveries(first: 1, webhookId: "` + has["WEBHOOK"] + `")`,
	} {
		has[name+"_CURSOR"] = cursorOf(field)
	}
	return has
}

// rowsOf reads a workspace's rows from every table that can have any.
// Sealing moves clicks from one table to another at any moment, so those are read through the store.
func (s *server) rowsOf(has things) []string {
	conn := s.database()
	texts := func(query string) []string {
		return check(pgx.CollectRows(check(conn.Query(s.t.Context(), query))(s.t), pgx.RowTo[string]))(s.t)
	}
	apitest.Eventually(
		s.t,
		"no delivery is pending",
		func() bool { return len(texts(`SELECT state FROM webhook_deliveries WHERE state = 'PENDING'`)) == 0 },
	)
	const row = `SELECT '%[1]s ' || (to_jsonb(t) - '{last_used_at,link_position,click_position}'::text[])::text FROM %[1]s t WHERE %s IN (%s)`
	workspace, webhooks := has["WORKSPACE"], `SELECT id FROM webhooks WHERE workspace_id = `+has["WORKSPACE"]
	parts := []string{
		fmt.Sprintf(row, "workspaces", "id", workspace),
		fmt.Sprintf(row, "accounts", "id", has["ACCOUNT"]),
	}
	for column, values := range map[string]string{
		"workspace_id": workspace, "account_id": has["ACCOUNT"], "link_id": `SELECT id FROM links WHERE workspace_id = ` + workspace,
		"webhook_id": webhooks, "delivery_id": `SELECT id FROM webhook_deliveries WHERE webhook_id IN (` + webhooks + `)`,
	} {
		for _, table := range texts(`SELECT table_name::text FROM information_schema.columns
			WHERE table_schema = 'public' AND table_name NOT IN ('clicks', 'clicks_head', 'click_blocks')
				AND column_name = '` + column + `'`) {
			parts = append(parts, fmt.Sprintf(row, table, column, values))
		}
	}
	rows := texts(strings.Join(parts, " UNION ") + " ORDER BY 1")
	for _, click := range storetest.Clicks(s.t, conn.Config().ConnString()) {
		if fmt.Sprint(int64(click.WorkspaceID)) == workspace {
			rows = append(rows, fmt.Sprint("clicks ", *click))
		}
	}
	return rows
}
