package main

const auditFields = `nodes { at action subject actor { name } }`

// furniture makes one of each thing, besides links and clicks, of which an instance can have many.
var furniture = []step{
	mutation(`createApiKey(input: {name: "${unique}", scopes: [LINKS_READ]})`, ``),
	mutation(`createWorkspace(input: {name: "${unique}"})`, ``),
	mutation(`createDomain(input: {host: "${unique}.example"})`, ``),
	mutation(`blockHost(host: "blocked-${unique}.example")`, ``),
	mutation(`inviteMember(input: {email: "${unique}@example.com", role: VIEWER})`, ``),
	mutation(`createWebhook(input: {url: "${receiver}", events: [LINK_BROKEN]})`, ``),
}

var webhookCases = []wideCase{
	inOrder(
		mutation(`createWebhook(input: {url: "${receiver}", events: [LINK_CLICKED]})`, `webhook { id }`).
			keeping("webhook", "id"),
		query(`webhooks`, `id url events enabled`),
		query(`webhook(id: "${webhook}")`, `url events enabled`),
		mutation(`updateWebhook(input: {id: "${webhook}", includeBots: true})`, ``),
		mutation(`rotateWebhookSecret(id: "${webhook}")`, `secret`),
		mutation(`testWebhook(id: "${webhook}")`, `delivery { id }`).keeping("delivery", "id"),
		query(`webhookDeliveries(webhookId: "${webhook}")`, `nodes { id state body attempts { status } }`),
		mutation(`resendWebhookDelivery(id: "${delivery}")`, ``),
		mutation(`deleteWebhook(id: "${webhook}")`, ``),
	),
}

var accountCases = append(
	eachAlone(
		query(`viewer`, `name scopes workspace { name }`),
		query(`members`, `role account { email }`),
		query(`invitations`, `email role`),
		query(`apiKeys`, `nodes { name scopes lastUsedAt }`),
		query(`auditLog`, auditFields),
		mutation(`renameWorkspace(name: "${unique}")`, ``),
	),
	inOrder(
		mutation(`createApiKey(input: {name: "New", scopes: [ADMIN]})`, `apiKey { id }`).keeping("apiKey", "id"),
		mutation(`revokeApiKey(id: "${apiKey}")`, ``),
	),
	inOrder(
		mutation(`inviteMember(input: {email: "${unique}@example.com", role: VIEWER})`, `invitation { id }`).
			keeping("invitation", "id"),
		mutation(`revokeInvitation(id: "${invitation}")`, ``),
	),
	// Each step with a password spends most of its time on hashing that, which no size changes.
	inOrder(
		invitePerson,
		request(`POST /v1/auth/inspect`).sending(`{"token": "${token}"}`).byPerson(),
		redeemInvitation,
		request(`GET /v1/auth`).byPerson(),
		query(`viewer`, `account { id } memberships { role }`).byPerson().keeping("account", "id"),
		mutation(`renameAccount(name: "Ada")`, ``).byPerson(),
		mutation(`changePassword(input: {currentPassword: "${unique}-1", newPassword: "${unique}-2"})`, ``).byPerson(),
		request(`POST /v1/auth/sign-out`).sending(`{}`).byPerson(),
		request(`POST /v1/auth/sign-in`).
			sending(`{"email": "${unique}@example.com", "password": "${unique}-2"}`).byPerson(),
		query(`signIns`, `id device`).byPerson().keeping("signIn", "id"),
		mutation(`setMemberRole(accountId: "${account}", role: VIEWER)`, ``),
		mutation(`createPasswordReset(accountId: "${account}")`, `url`),
		mutation(`leaveWorkspace`, ``).byPerson(),
		mutation(`revokeSignIn(id: "${signIn}")`, ``).byPerson(),
		mutation(`deleteAccount(accountId: "${account}")`, ``),
	).on(popularShape),
	inOrder(
		invitePerson,
		redeemInvitation,
		query(`accounts(search: "${unique}")`, `nodes { id email }`).keeping("account", "id"),
		mutation(`removeMember(accountId: "${account}")`, ``),
		mutation(`setInstanceOwner(accountId: "${account}", isInstanceOwner: true)`, ``),
	).on(popularShape),
)

// These two steps make an account, and sign the case's person in to it.
var (
	invitePerson = mutation(`inviteMember(input: {email: "${unique}@example.com", role: EDITOR})`, `url`).
			keepingAfter("token", "#token=")
	redeemInvitation = request(`POST /v1/auth/redeem`).
				sending(`{"token": "${token}", "name": "New", "password": "${unique}-1"}`).byPerson()
)

var instanceCases = append(
	eachAlone(
		query(`workspaces`, `nodes { workspace { name } linkCount memberCount }`),
		query(`findLinks(search: "harlequin")`, `nodes { link { shortUrl } workspace { name } }`),
		query(`findLinks(search: "example")`, `nodes { link { shortUrl } workspace { name } }`),
		query(`findLinks(search: "nowhere-${unique}")`, `nodes { link { shortUrl } workspace { name } }`),
		query(`blockedHosts`, `host reason`),
		query(`instanceAuditLog`, auditFields),
		query(`proxyWarnings`, `problem message`),
	),
	// A fortieth of the links lead to this host.
	inOrder(
		mutation(`blockHost(host: "www.garden.example")`, ``),
		mutation(`unblockHost(host: "www.garden.example")`, ``),
	),
	inOrder(
		mutation(`createWorkspace(input: {name: "${unique}"})`, `workspace { id }`).keeping("workspace", "id"),
		mutation(`createDomain(input: {host: "given-${unique}.example"})`, `domain { id }`).keeping("domain", "id"),
		mutation(`assignDomain(id: "${domain}", workspaceId: "${workspace}")`, ``),
		mutation(`deleteWorkspace(input: {id: "${workspace}", name: "${unique}"})`, ``),
	),
)

var operatorCases = append(
	eachAlone(
		request(`GET /readyz`),
		request(`GET /metrics`),
		command(`doctor`),
		command(`new-key`),
	),
	// Restoring a million links would take a twentieth of the whole run.
	inOrder(
		command(`backup ${backup}`),
		command(`restore ${backup} --overwrite --database-url ${spareDatabase} --data-dir ${spareFolder}`),
	).proportional().on(historyShape),
)
