package main

const (
	linkFields    = `id code shortUrl destinationUrl title tags clickCount state createdAt`
	changedLink   = `link { ` + linkFields + ` }`
	changedLinks  = `results { link { id version } userErrors { message } }`
	historyFields = `nodes { version kind at actor { name } changes { field before after } }`
	tagFields     = `nodes { name linkCount }`
)

var linkReadCases = append(
	eachAlone(
		query(`link(id: "${busy}")`, linkFields),
		query(`linkByCode(code: "${quietCode}")`, linkFields),
		query(`linkHistory(linkId: "${busy}")`, historyFields),
		query(`qrCode(linkId: "${busy}")`, `base64`),
		query(`explainVisit(linkId: "${busy}", visitor: {country: "DE"})`, `outcomes { url } reasons`),
		query(`tags`, tagFields),
		query(`tags(search: "er")`, tagFields),

		query(`links`, pageFields),
		query(`links(first: 1000)`, pageFields),
		query(`links(last: 50)`, pageFields),
		query(`links(orderBy: OLDEST)`, pageFields),
		query(`links(filter: {search: "harlequin"})`, pageFields),
		query(`links(filter: {search: "webinar"})`, pageFields),
		query(`links(filter: {search: "example"})`, pageFields),
		query(`links(filter: {search: "q"})`, pageFields),
		query(`links(filter: {search: "~~"})`, pageFields),
		query(`links(filter: {search: "${quietCode}"})`, pageFields),
		query(`links(filter: {tagsAll: ["rare"]})`, pageFields),
		query(`links(filter: {tagsAll: ["campaign"]})`, pageFields),
		query(`links(filter: {tagsAll: ["common", "spring"]})`, pageFields),
		query(`links(filter: {tagsAny: ["common", "spring"]})`, pageFields),
		query(`links(filter: {tagsNone: ["campaign"]})`, pageFields),
		query(`links(filter: {tagsAll: ["common"], search: "webinar"})`, pageFields),
		query(`links(filter: {createdAfter: "${month}"})`, pageFields),
		query(`links(filter: {domain: "${host}"})`, pageFields),
		query(`links(filter: {destinationUrl: "${newURL}"})`, pageFields),
		query(`links(filter: {broken: true})`, pageFields),
		query(`links(filter: {broken: false})`, pageFields),
		query(`links(filter: {deleted: true})`, pageFields),
		query(`links(filter: {deleted: true, tagsAll: ["common"]})`, pageFields),
		query(`links(orderBy: MOST_CLICKED, last: 50)`, pageFields),
		query(`links(orderBy: MOST_CLICKED, filter: {search: "webinar"})`, pageFields),

		request(`GET /v1/links/${busy}`),
		request(`GET /v1/links/${busy}/history`),
		request(`GET /v1/links/${busy}/qr`),
		request(`POST /v1/links/${busy}/explain`).sending(`{"visitor": {"country": "DE"}}`),
		request(`POST /v1/links/explain`).sending(`{"draft": {"destination_url": "${newURL}"}}`),
		request(`GET /v1/links`),
		request(`GET /v1/links?search=webinar`),
		request(`GET /v1/links?tag=campaign&order_by=most_clicked`),
		request(`GET /v1/tags`),

		request(`GET /yourls-api.php?signature=${key}&action=expand&shorturl=${busyCode}`),
		request(`GET /yourls-api.php?signature=${key}&action=url-stats&shorturl=${busyCode}`),
		request(`GET /yourls-api.php?signature=${key}&action=db-stats`),
		request(`GET /yourls-api.php?signature=${key}&action=stats&filter=top&limit=10`),
		request(`GET /yourls-api.php?signature=${key}&action=stats&filter=bottom&limit=10`),
		request(`GET /yourls-api.php?signature=${key}&action=stats&filter=rand&limit=10`),

		command(`list --limit 50`),
		command(`list --limit 50 --tag campaign --order most-clicked`),
		command(`list --search harlequin --json`),
		command(`qr ${busyCode} --format svg`),
	),
	inOrder(
		query(`links(orderBy: MOST_CLICKED)`, pageFields).keeping("cursor", "endCursor"),
		query(`links(orderBy: MOST_CLICKED, after: "${cursor}")`, pageFields),
	),
	inOrder(command(`list --limit 0 --tag batch`)).proportional(),
)

var linkWriteCases = []wideCase{
	inOrder(
		mutation(`createLink(input: {destinationUrl: "${newURL}", tags: ["campaign"]})`, changedLink).
			keeping("link", "id"),
		mutation(`updateLink(input: {id: "${link}", code: "${unique}", title: "New"})`, changedLink),
		mutation(`revertLink(input: {id: "${link}", version: 1})`, changedLink),
		mutation(`takeDownLink(id: "${link}", reason: "Spam")`, changedLink),
		mutation(`reinstateLink(id: "${link}")`, changedLink),
		mutation(`deleteLink(input: {id: "${link}"})`, changedLink),
		mutation(`restoreLink(input: {id: "${link}"})`, changedLink),
	),
	inOrder(mutation(`createLink(input: {destinationUrl: "${newURL}", codeStrategy: SEQUENTIAL})`, changedLink)),
	inOrder(mutation(`createLink(input: {destinationUrl: "${newURL}", codeStrategy: HASH})`, changedLink)),
	inOrder(
		mutation(`createLink(input: {destinationUrl: "${newURL}", maxClicks: 5})`, changedLink).
			keeping("link", "id").keeping("code", "code"),
		request(`GET /${code}`),
		mutation(`deleteLinks(input: {ids: ["${link}"]})`, changedLinks),
		mutation(`emptyTrash(input: {ids: ["${link}"]})`, `erasedLinks`),
	),
	inOrder(
		query(`latestLinkCursor`, ``).keeping("cursor", "latestLinkCursor"),
		mutation(`createLinks(inputs: ${newInputs})`, `link { id shortUrl }`).keepingAll("links", "id"),
		subscription(`linkChanges(after: "${cursor}")`, `node { kind link { `+linkFields+` } }`, bulkSize),
		mutation(`tagLinks(input: {ids: ${links}, add: ["common"], remove: ["new"]})`, changedLinks),
		mutation(`deleteLinks(input: {ids: ${links}})`, changedLinks),
		mutation(`restoreLinks(input: {ids: ${links}})`, changedLinks),
	),

	inOrder(
		request(`POST /v1/links`).sending(`{"destination_url": "${newURL}"}`).keeping("link", "id"),
		request(`PATCH /v1/links/${link}`).sending(`{"title": "New"}`),
		request(`POST /v1/links/${link}/revert`).sending(`{"version": 1}`),
		request(`DELETE /v1/links/${link}`),
		request(`POST /v1/links/${link}/restore`),
	),
	inOrder(
		request(`POST /v1/links/bulk`).sending(`{"inputs": ${newRESTInputs}}`).keepingAll("links", "id"),
		request(`POST /v1/links/bulk/tag`).sending(`{"ids": ${links}, "add": ["common"]}`),
		request(`POST /v1/links/bulk/delete`).sending(`{"ids": ${links}}`),
		request(`POST /v1/links/bulk/restore`).sending(`{"ids": ${links}}`),
	),
	inOrder(request(`GET /yourls-api.php?signature=${key}&action=shorturl&url=https://new.example/${unique}`)),

	inOrder(command(`shorten ${newURL}`)),
	inOrder(command(`shorten --idempotent -`).sending(`${newURLs}`)),
}

// tagCases each end with the tag "batch" on the links that had it.
var tagCases = []wideCase{
	inOrder(
		mutation(`renameTag(input: {name: "batch", newName: "${unique}"})`, `changedLinks`),
		mutation(`mergeTags(input: {names: ["${unique}"], into: "batch"})`, `changedLinks`),
	).proportional(),
	inOrder(
		request(`POST /v1/tags/rename`).sending(`{"name": "batch", "new_name": "${unique}"}`),
		request(`POST /v1/tags/merge`).sending(`{"names": ["${unique}"], "into": "batch"}`),
	).proportional(),
	inOrder(
		mutation(`tagLinks(input: {ids: ["${busy}"], add: ["${unique}", "${unique}-2"]})`, changedLinks),
		mutation(`deleteTag(input: {name: "${unique}"})`, `changedLinks`),
		request(`POST /v1/tags/delete`).sending(`{"name": "${unique}-2"}`),
	),
}

var domainCases = []wideCase{
	inOrder(query(`domains`, `id host`)),
	inOrder(query(`allDomains`, `domain { id host } workspace { name }`)),
	inOrder(
		mutation(`createDomain(input: {host: "${unique}.example"})`, `domain { id }`).keeping("domain", "id"),
		mutation(`updateDomain(input: {id: "${domain}", rootUrl: "${newURL}"})`, ``),
		mutation(`deleteDomain(id: "${domain}")`, ``),
	),
	inOrder(
		request(`POST /v1/domains`).sending(`{"host": "${unique}.example"}`).keeping("domain", "id"),
		request(`GET /v1/domains`),
		request(`GET /v1/domains/${domain}`),
		request(`PATCH /v1/domains/${domain}`).sending(`{"root_url": "${newURL}"}`),
		request(`DELETE /v1/domains/${domain}`),
	),
}
