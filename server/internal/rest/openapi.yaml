# Served as /v1/openapi.json. The tests in e2e/contract hold it to real answers, and to what it has promised before.
openapi: 3.1.0
info:
  title: Waypost
  version: "1"
  summary: A self-hosted link shortener.
  license: {name: MIT, identifier: MIT}
  description: |-
    Send a key as `Authorization: Bearer KEY`. Each operation needs one scope, and `ADMIN` includes them all. Pages on any origin may call the API.

    Every write to links, tags or domains takes an `Idempotency-Key`, so a retry never makes a second link. Retry on a 5xx, on a lost answer, and on a 429 after its `Retry-After`.

    An error is `application/problem+json`. An unknown field or parameter is a 422 that names it. Later releases can add fields and values.

    `HEAD` works wherever `GET` does, and a wrong method is a 405 with `Allow`. Half of a surrogate pair in a JSON string is read as U+FFFD. Fields have GraphQL's names in snake case, and the GraphQL types below describe their rules in full.
servers:
  - url: /
tags:
  - {name: Links, description: "Make, find and change links."}
  - {name: Statistics, description: Count clicks.}
  - {name: Tags, description: "A tag is any text, so it is named in the body and never in the path."}
  - {name: Domains, description: Hosts with codes of their own.}
  - {name: Files, description: Move links and clicks in and out.}

paths:
  /v1/links:
    post:
      operationId: createLink
      tags: [Links]
      summary: Create a link
      description: The idempotency key stays bound to the link until the link is deleted. A query string is ignored.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CreateLinkInput"}
            example: {destination_url: "https://example.com/spring-sale", title: Spring sale, tags: [spring]}
      responses:
        "201": {$ref: "#/components/responses/WrittenLink"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listLinks
      tags: [Links]
      summary: List links
      description: All given filters must hold. Under `NEWEST` and `OLDEST`, paging never skips or repeats a link.
      security: [key: [LINKS_READ]]
      parameters:
        - name: limit
          in: query
          description: How many links a page has at most.
          schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
          example: 5
        - name: cursor
          in: query
          description: The `next_cursor` of the page before. Send the same filters and order with it.
          schema: {type: string}
        - name: tag
          in: query
          description: Links with every one of these tags. Repeat it for each; a comma is part of a tag.
          schema: {$ref: "#/components/schemas/Tags"}
        - $ref: "#/components/parameters/tags_any"
        - $ref: "#/components/parameters/tags_none"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/created_after"
        - $ref: "#/components/parameters/created_before"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/destination_url"
        - $ref: "#/components/parameters/broken"
        - name: order_by
          in: query
          description: Under `MOST_CLICKED`, a link that is clicked between two requests can move to another page.
          schema: {type: string, enum: [NEWEST, OLDEST, MOST_CLICKED], default: NEWEST}
      responses:
        "200":
          description: A page of links.
          headers: &rate
            RateLimit: {$ref: "#/components/headers/RateLimit"}
            RateLimit-Policy: {$ref: "#/components/headers/RateLimit-Policy"}
            RateLimit-Limit: {$ref: "#/components/headers/RateLimit-Limit"}
            RateLimit-Remaining: {$ref: "#/components/headers/RateLimit-Remaining"}
            RateLimit-Reset: {$ref: "#/components/headers/RateLimit-Reset"}
          content: {application/json: {schema: {$ref: "#/components/schemas/LinkPage"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/links/bulk:
    post:
      operationId: createLinks
      tags: [Links]
      summary: Create many links
      description: |-
        One result for each input, in order. A bad input fails alone, so look at each result's `error`. The call costs one unit of the rate for each input.

        To retry safely, give each input an `idempotency_key`, or the whole call an `Idempotency-Key`. Inputs with their own keys can be sent again in any order and grouping. The call's key is bound to its list for 24 hours, so send corrected inputs as a new list, under a new key.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CreateLinksInput"}
            example:
              inputs:
                - {destination_url: "https://example.com/one", idempotency_key: example-one}
                - {destination_url: "https://example.com/two", idempotency_key: example-two}
      responses: &many
        "200":
          description: A result for each input.
          headers: &written
            Idempotent-Replayed: {$ref: "#/components/headers/Idempotent-Replayed"}
            RateLimit: {$ref: "#/components/headers/RateLimit"}
            RateLimit-Policy: {$ref: "#/components/headers/RateLimit-Policy"}
            RateLimit-Limit: {$ref: "#/components/headers/RateLimit-Limit"}
            RateLimit-Remaining: {$ref: "#/components/headers/RateLimit-Remaining"}
            RateLimit-Reset: {$ref: "#/components/headers/RateLimit-Reset"}
          content: {application/json: {schema: {$ref: "#/components/schemas/BulkResults"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/links/bulk/tag:
    post:
      operationId: tagLinks
      tags: [Links]
      summary: Tag many links
      description: One transaction for each 32 MiB of the links' text, with one result for each id, in order. A link that cannot take the change fails alone. The call costs one unit of the rate for each id. If the links of a bulk change hold over 50 MB of text, the change is made but the answer is a 422 about memory.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TagLinksInput"}
            example: {ids: [LINK_ID], add: [example-old, example-twin, example-spare]}
      responses: *many

  /v1/links/bulk/delete:
    post:
      operationId: deleteLinks
      tags: [Links]
      summary: Delete many links
      description: Moves them to the trash, in one transaction for each 32 MiB of their text. An unknown id fails alone. The call costs one unit of the rate for each id.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LinkRefsInput"}
            example: {ids: [LINK_ID]}
      responses: *many

  /v1/links/bulk/restore:
    post:
      operationId: restoreLinks
      tags: [Links]
      summary: Restore many links
      description: Takes them out of the trash, in one transaction for each 32 MiB of their text. An unknown id fails alone. The call costs one unit of the rate for each id.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LinkRefsInput"}
            example: {ids: [LINK_ID]}
      responses: *many

  /v1/links/{id}:
    get:
      operationId: getLink
      tags: [Links]
      summary: Get a link
      description: It is found in the trash too.
      security: [key: [LINKS_READ]]
      parameters: [$ref: "#/components/parameters/id"]
      responses:
        "200":
          description: The link.
          headers: *rate
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: updateLink
      tags: [Links]
      summary: Update a link
      description: A field left out is unchanged, and null clears it. The same values again are no change, so `version` stays. A link in the trash must be restored first.
      security: [key: [LINKS_WRITE]]
      parameters: &change [$ref: "#/components/parameters/id", $ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UpdateLinkInput"}
            example: {title: Summer sale, tags: [summer]}
      responses: &changed
        "200": {$ref: "#/components/responses/WrittenLink"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteLink
      tags: [Links]
      summary: Delete a link
      description: Moves the link to the trash, where it answers 410. Its code and clicks stay. Repeating this changes nothing.
      security: [key: [LINKS_WRITE]]
      parameters: *change
      responses: *changed

  /v1/links/{id}/restore:
    post:
      operationId: restoreLink
      tags: [Links]
      summary: Restore a link
      description: Takes the link out of the trash. Repeating this changes nothing.
      security: [key: [LINKS_WRITE]]
      parameters: *change
      responses: *changed

  /v1/links/{id}/history:
    get:
      operationId: getLinkHistory
      tags: [Links]
      summary: List a link's versions
      description: Who changed what and when, last first.
      security: [key: [LINKS_READ]]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: limit
          in: query
          description: How many versions a page has at most.
          schema: {type: integer, minimum: 1, maximum: 100, default: 50}
          example: 5
        - name: cursor
          in: query
          description: The `next_cursor` of the page before.
          schema: {type: string}
      responses:
        "200":
          description: A page of versions.
          headers: *rate
          content: {application/json: {schema: {$ref: "#/components/schemas/LinkRevisionPage"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/links/{id}/revert:
    post:
      operationId: revertLink
      tags: [Links]
      summary: Revert a link
      description: Gives a link outside the trash all that it had at an earlier version, its code and password too, as a new version.
      security: [key: [LINKS_WRITE]]
      parameters: *change
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RevertLinkInput"}
            example: {version: 1}
      responses: *changed

  /v1/links/{id}/explain:
    post:
      operationId: explainVisit
      tags: [Links]
      summary: Explain a visit
      description: Where a visitor would go, and why. It changes and counts nothing. With `draft`, the link has that destination and behaviour instead of its own.
      security: [key: [LINKS_READ]]
      parameters: [$ref: "#/components/parameters/id"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ExplainVisitInput"}
            example: {visitor: {country: DE, platform: IOS}}
      responses:
        "200": {$ref: "#/components/responses/Explanation"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/links/explain:
    post:
      operationId: explainDraft
      tags: [Links]
      summary: Explain a visit to a draft
      description: Where a visitor would go on a link that is not saved, and why.
      security: [key: [LINKS_READ]]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ExplainDraftInput"}
            example:
              draft:
                destination_url: https://example.com/
                rules: [{destination_url: "https://example.com/de", countries: [DE, AT]}]
              visitor: {country: DE}
      responses:
        "200": {$ref: "#/components/responses/Explanation"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/links/{id}/qr:
    get:
      operationId: getQrCode
      tags: [Links]
      summary: Get a QR code
      description: It holds the short URL with `?qr=1`, which marks a visit as a scan and never reaches the destination. Choices may be in any letter case.
      security: [key: [LINKS_READ]]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: format
          in: query
          description: The file type.
          schema: {type: string, enum: [png, svg], default: png}
          example: png
        - name: size
          in: query
          description: The width and height in pixels, from 64. It must give each module a pixel.
          schema: {type: integer, minimum: 64, maximum: 4096, default: 512}
          example: 256
        - name: foreground
          in: query
          description: The colour of the modules, as `rrggbb` or `rgb`; write a `#` before it as `%23`. It must be clearly darker than `background`.
          schema: {type: string, default: "000000"}
        - name: background
          in: query
          description: Like `foreground`.
          schema: {type: string, default: ffffff}
        - name: error_correction
          in: query
          description: About 7, 15, 25 or 30% of the code can be damaged. More makes it denser.
          schema: {type: string, enum: [L, M, Q, H], default: M}
        - name: margin
          in: query
          description: The blank border in modules.
          schema: {type: integer, minimum: 0, maximum: 16, default: 4}
      responses:
        "200":
          description: The image, as `image/png` or `image/svg+xml`.
          headers: *rate
          content:
            image/png: {schema: &file {type: string, format: binary}}
            image/svg+xml: {schema: *file}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/links/{id}/stats:
    get:
      operationId: getLinkStats
      tags: [Statistics]
      summary: Count a link's clicks
      description: All given filters must hold, and a repeated one holds with any of its values. The whole answer is read at one moment, so its parts agree while clicks arrive.
      security: [key: [STATS_READ]]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/include_bots"
        - $ref: "#/components/parameters/interval"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/breakdown"
        - $ref: "#/components/parameters/rows"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/language"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/rule"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/unknown"
      responses:
        "200": {$ref: "#/components/responses/Stats"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/stats:
    get:
      operationId: getStats
      tags: [Statistics]
      summary: Count the workspace's clicks
      description: All given filters must hold, and a repeated one holds with any of its values. Links in the trash count.
      security: [key: [STATS_READ]]
      parameters:
        - name: tag
          in: query
          description: Clicks on links that now have any of these tags.
          schema: {$ref: "#/components/schemas/Tags"}
        - name: link_id
          in: query
          description: Clicks on any of these links.
          schema: {type: array, maxItems: 1000, items: {type: string}}
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/include_bots"
        - $ref: "#/components/parameters/interval"
        - $ref: "#/components/parameters/time_zone"
        - $ref: "#/components/parameters/breakdown"
        - $ref: "#/components/parameters/rows"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/language"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/rule"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/unknown"
      responses:
        "200": {$ref: "#/components/responses/Stats"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/tags:
    get:
      operationId: listTags
      tags: [Tags]
      summary: List tags
      description: The tags of links outside the trash, by name.
      security: [key: [LINKS_READ]]
      parameters:
        - name: limit
          in: query
          description: How many tags a page has at most.
          schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
          example: 5
        - name: cursor
          in: query
          description: The `next_cursor` of the page before.
          schema: {type: string}
        - name: search
          in: query
          description: Literal text in the name, in any letter case.
          schema: {type: string}
      responses:
        "200":
          description: A page of tags.
          headers: *rate
          content: {application/json: {schema: {$ref: "#/components/schemas/TagPage"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/tags/rename:
    post:
      operationId: renameTag
      tags: [Tags]
      summary: Rename a tag
      description: Gives a tag a name that no other has, on every link, in the trash too.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RenameTagInput"}
            example: {name: example-old, new_name: example-new}
      responses: &retagged
        "200":
          description: What was done. Each link that changed has a new version.
          headers: *written
          content: {application/json: {schema: {$ref: "#/components/schemas/Retagged"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/tags/merge:
    post:
      operationId: mergeTags
      tags: [Tags]
      summary: Merge tags
      description: Replaces some tags with one, on every link, in the trash too.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MergeTagsInput"}
            example: {names: [example-twin], into: example-kept}
      responses: *retagged

  /v1/tags/delete:
    post:
      operationId: deleteTag
      tags: [Tags]
      summary: Delete a tag
      description: Takes a tag from every link, in the trash too. The links stay.
      security: [key: [LINKS_WRITE]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DeleteTagInput"}
            example: {name: example-spare}
      responses: *retagged

  /v1/domains:
    post:
      operationId: createDomain
      tags: [Domains]
      summary: Register a domain
      description: Only an instance owner can, up to 1,000 on an instance.
      security: [key: [ADMIN]]
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CreateDomainInput"}
            example: {host: links.example.com, root_url: "https://example.com/"}
      responses:
        "201": {$ref: "#/components/responses/Domain"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listDomains
      tags: [Domains]
      summary: List domains
      description: The default domain, and then the workspace's own by host.
      security: [key: [LINKS_READ]]
      responses:
        "200":
          description: All of them.
          headers: *rate
          content: {application/json: {schema: {$ref: "#/components/schemas/DomainList"}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/domains/{id}:
    get:
      operationId: getDomain
      tags: [Domains]
      summary: Get a domain
      description: The default domain, or one of the workspace's own.
      security: [key: [LINKS_READ]]
      parameters: [$ref: "#/components/parameters/domainId"]
      responses:
        "200": {$ref: "#/components/responses/Domain"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: updateDomain
      tags: [Domains]
      summary: Update a domain
      description: A field left out is unchanged, and null clears it. Only an instance owner can change the default domain.
      security: [key: [ADMIN]]
      parameters: &changeDomain [$ref: "#/components/parameters/domainId", $ref: "#/components/parameters/IdempotencyKey"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UpdateDomainInput"}
            example: {not_found_url: "https://example.com/not-found"}
      responses: &changedDomain
        "200": {$ref: "#/components/responses/Domain"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteDomain
      tags: [Domains]
      summary: Delete a domain
      description: Removes a domain that has no links, not even in the trash.
      security: [key: [ADMIN]]
      parameters: *changeDomain
      responses: *changedDomain

  /v1/imports:
    post:
      operationId: importFile
      tags: [Files]
      summary: Import links or clicks
      description: |-
        The body is the file: another shortener's export, Waypost's own, CSV, TSV, XLSX or a list of URLs, of up to 2 GiB. Its type is recognised whatever `Content-Type` says; of a `multipart/form-data` body the first part is read. The manual's page `docs/migrating.md` lists the columns and formats.

        A bad row fails alone, so look at `failed`. The same file again adds nothing, also after a break. A file that can be read in two ways is refused with the `options` that settle it. Imports cost no units of the rate.

        With `Accept: application/x-ndjson` the answer is one `ImportEvent` a line: progress, every failure, and last a report or a problem. Use that for a large file, since proxies end a silent connection.

        The whole file is read before a row is written, so one that is cut off or ambiguous changes nothing. Rows are then written up to 2,000 at a time, between other writes. A dry run makes the same checks, and misses only a loop through rows that are more than a batch apart.

        A row is `unchanged` if its code already leads to the same destination. Nothing is updated then, not even the click total. A row fails if its code leads elsewhere or is in the trash. A row without a code is `unchanged` if an earlier row was written alike, or had the same domain, URL, title, tags, date and settings, and that link is not in the trash.

        A row's second code becomes a former code of its link, or on another domain a link of its own. If either code leads elsewhere, the row fails. If one is here already, the other becomes a link of its own, without the click total. A link that was taken down arrives paused, unless an instance owner imports it. A link keeps its creation date, but one in the future becomes the time of the import. A click total is part of `click_count`, and uses up a click limit that comes with it.

        A row goes to the domain of its host if the workspace has registered it, and otherwise to `domain`. Of two hosts that share a domain and a code, the later row fails. A link stays on the domain that its first import chose, but also answers on the host that its row named once that host is registered. Links that came onto the default domain without a host, or that release `8a16253` imported, also answer on the workspace's own domains where their code is free. A row with a code and no host is known by the domain that it goes to, so a second import with another `domain` makes a second link. An instance owner's import of Waypost's own export registers its domains, unless `domain` is given.

        Imported clicks reach no subscription or webhook, and use up no click limit. Retention applies to them. A click is known by its link and `id`, or without an id by all that its row says. Files may therefore overlap, but do not split equal rows over two files. A link's count is the larger of its imported total and its clicks from before that import, plus all later clicks. A click without a user agent is a person's, and visitors are counted only from Waypost's own export.

        A click whose `link_id` is that of its link came from this instance, and is `unchanged`. One that went through another instance has lost that mark, and counts again. To bring clicks back after restoring an older backup, export only the missing range and remove that column.
      security: [key: [LINKS_WRITE]]
      parameters:
        - {name: dry_run, in: query, description: True writes nothing and reports what would happen., schema: {type: boolean, default: false}, example: true}
        - {name: clicks, in: query, description: True reads a click history., schema: {type: boolean, default: false}}
        - {name: register_domains, in: query, description: "True registers every host of the file, a vendor's too. It needs an instance owner.", schema: {type: boolean, default: false}}
        - {name: domain, in: query, description: "The host that takes the rows whose own host is missing or not registered.", schema: {type: string, default: default}}
        - name: map_domain
          in: query
          description: "`OLD=NEW` puts the rows of one host on a registered one, or on `default`."
          schema: {type: array, items: {type: string, examples: [old.example=default]}}
        - {name: encoding, in: query, description: "That of a file that is not UTF-8, by a label that browsers know, such as `windows-1252`.", schema: {type: string}}
        - {name: separator, in: query, description: What stands between cells., schema: {type: string, enum: [comma, semicolon, tab, pipe, none]}}
        - {name: tag_separator, in: query, description: What stands between tags., schema: {type: string, enum: [comma, semicolon, tab, pipe, space, none]}}
        - {name: date_order, in: query, description: How to read a date such as 03/04/2026., schema: {type: string, enum: [dmy, mdy, ymd]}}
        - {name: time_zone, in: query, description: The IANA zone of times that name none., schema: {type: string, default: UTC}}
        - {name: user_time_zone, in: query, description: "The IANA zone of whoever imports. It takes the place of a missing `time_zone`, except in a shortener's export and under a name such as `Created (UTC)`.", schema: {type: string}}
        - {name: sheet, in: query, description: "The sheet of a workbook, or the table in phpMyAdmin's JSON.", schema: {type: string}}
        - {name: duplicates, in: query, description: "For rows without a code that differ only in columns that are left out: `keep` makes a link of each, and `merge` one of them all. Without it such rows stop the import, and a row that differs so from one of an earlier file fails.", schema: {type: string, enum: [keep, merge]}}
        - {name: unmarked, in: query, description: How links arrive from a file that does not say which of them were protected or had expired., schema: {type: string, enum: [paused, open]}}
        - name: column
          in: query
          description: "`FIELD=COLUMN` takes a field from a column, by its name or number. `FIELD=` takes it from none."
          schema: {type: array, items: {type: string, examples: [url=url]}}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: *file
            example: |
              url,title,tags
              https://example.com/spring-sale,Spring sale,"spring, print"
      responses:
        "200":
          description: What became of the rows.
          content:
            application/x-ndjson: {schema: {$ref: "#/components/schemas/ImportEvent"}}
            application/json: {schema: {$ref: "#/components/schemas/ImportReport"}}
        "400": {description: "`BAD_REQUEST`: the file did not arrive whole, or the query string is not percent-encoded.", content: &problem {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {description: "`TOO_LARGE`: the file has over 2 GiB, or unpacks to more.", content: *problem}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/exports:
    get:
      operationId: exportFile
      tags: [Files]
      summary: Export links or clicks
      description: |-
        Links come oldest first, with every setting, and take the filters from `tag` to `broken`. Only a key that also has `LINKS_WRITE` gets password hashes.

        With `clicks=true` it needs `STATS_READ` instead, and takes `tag` and the filters from `link_id` on.

        The file is streamed. A failure midway breaks the connection, so an answer that ends properly is whole.

        It is read page by page, so a link that is edited meanwhile can come in either form. CSV and JSON hold the same fields, in UTF-8, and each imports back exactly. A file has no link ids and no time of export, so equal links give equal bytes.

        JSON is an object with `format` (`waypost`), `version` (1), and either `domains` and `links`, or `clicks`. Each entry is on a line of its own. A release refuses a later `version`. CSV has no version and no domains, and is read by its columns' names. What is null or empty in JSON is an empty cell. A list is `a, b`, or a JSON array if an item would not survive that. Rules and variants are JSON.

        A link has `code`, `destination_url`, `title`, `tags`, `created_at`, `click_count`, `former_codes`, `deleted_at`, `takedown_reason`, `has_password` and its settings, as in `Link`. Its `domain` is null for the default domain. Its `short_url` is for people, and is only checked against the code. `is_generated` marks a code that matches only in its own letter case, and `used_clicks` says how many of `max_clicks` are gone. A link with a password but no `password_hash` is imported paused.

        A click has `id`, `short_url`, `domain`, `code`, `link_id`, `clicked_at`, `is_bot`, `is_first` (its visitor's first on that link and UTC day), `country`, `city`, `referrer`, `device`, `browser`, `os`, `language`, `utm_source`, `utm_medium`, `utm_campaign`, `rule`, `variant` and `channel`.

        Parquet has the same columns, compressed with Zstandard. `clicked_at` is a timestamp in UTC with microseconds, `is_bot` and `is_first` are booleans, and the others are text, or null where JSON has that. An import does not read Parquet.

        So that a spreadsheet runs no formula, a CSV cell gets a leading `'` if it starts with a tab, a line end, `=`, `+`, `-`, `@` or their full-width forms, also behind spaces and apostrophes. An import removes one such apostrophe from any table. An apostrophe also follows each `;`, tab or line end that comes before one of those characters inside a cell, and an import removes these from Waypost's own files. A program that needs the exact text should read JSON.
      security: [key: [LINKS_READ]]
      parameters:
        - {name: format, in: query, description: The file type. Parquet is only for clicks., schema: {type: string, enum: [csv, json, parquet], default: csv}, example: json}
        - {name: bom, in: query, description: "True starts a CSV file with a byte-order mark, without which Excel misreads UTF-8.", schema: {type: boolean, default: false}}
        - {name: clicks, in: query, description: True exports clicks., schema: {type: boolean, default: false}}
        - {name: tag, in: query, description: "Links with every one of these tags, or clicks on links with any of them.", schema: {$ref: "#/components/schemas/Tags"}}
        - $ref: "#/components/parameters/tags_any"
        - $ref: "#/components/parameters/tags_none"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/created_after"
        - $ref: "#/components/parameters/created_before"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/domain"
        - $ref: "#/components/parameters/destination_url"
        - $ref: "#/components/parameters/broken"
        - {name: link_id, in: query, description: Clicks on any of these links., schema: {type: array, maxItems: 1000, items: {type: string}}}
        - {name: include_bots, in: query, description: False leaves the clicks of bots out., schema: {type: boolean, default: true}}
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/country"
        - $ref: "#/components/parameters/city"
        - $ref: "#/components/parameters/referrer"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/browser"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/language"
        - $ref: "#/components/parameters/utm_source"
        - $ref: "#/components/parameters/utm_medium"
        - $ref: "#/components/parameters/utm_campaign"
        - $ref: "#/components/parameters/rule"
        - $ref: "#/components/parameters/variant"
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/unknown"
      responses:
        "200":
          description: "The file, as `text/csv`, `application/json` or `application/vnd.apache.parquet`. If retention has removed clicks that it would hold, the header `Waypost-Notice` says so."
          headers: *rate
          content:
            text/csv: {schema: *file}
            application/json: {schema: {type: object, description: Waypost's export format.}}
            application/vnd.apache.parquet: {schema: *file}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Internal"}
        "503": {$ref: "#/components/responses/Unavailable"}

webhooks:
  link.created:
    post:
      operationId: onLinkCreated
      summary: A link was made
      parameters: &signed
        - $ref: "#/components/parameters/webhook-id"
        - $ref: "#/components/parameters/webhook-timestamp"
        - $ref: "#/components/parameters/webhook-signature"
      requestBody: &linkEvent
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LinkEvent"}}}
      responses: &received
        2XX: {description: The event is delivered.}
        "410": {description: The webhook is disabled.}
        default: {description: The delivery is tried again later. A redirect is not followed.}
  link.updated:
    post: {operationId: onLinkUpdated, summary: A link was edited, parameters: *signed, requestBody: *linkEvent, responses: *received}
  link.deleted:
    post: {operationId: onLinkDeleted, summary: A link went to the trash, parameters: *signed, requestBody: *linkEvent, responses: *received}
  link.restored:
    post: {operationId: onLinkRestored, summary: A link came back from the trash, parameters: *signed, requestBody: *linkEvent, responses: *received}
  link.erased:
    post: {operationId: onLinkErased, summary: A link was emptied from the trash, parameters: *signed, requestBody: *linkEvent, responses: *received}
  link.broken:
    post: {operationId: onLinkBroken, summary: A link's destination keeps failing its check, parameters: *signed, requestBody: *linkEvent, responses: *received}
  link.recovered:
    post: {operationId: onLinkRecovered, summary: A broken link passed its check, parameters: *signed, requestBody: *linkEvent, responses: *received}
  link.clicked:
    post:
      operationId: onLinkClicked
      summary: Links were clicked
      parameters: *signed
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ClicksEvent"}}}
      responses: *received
  webhook.test:
    post:
      operationId: onWebhookTest
      summary: A test was asked for
      parameters: *signed
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TestEvent"}}}
      responses: *received

components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: An API key. The scopes are `LINKS_READ`, `LINKS_WRITE` and `STATS_READ`; `ADMIN` includes them all.

  parameters:
    id:
      name: id
      in: path
      required: true
      description: The link's id.
      schema: {type: string}
    domainId:
      name: id
      in: path
      required: true
      description: The domain's id.
      schema: {type: string}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Up to 255 characters, bare or quoted. The same key with the same input does nothing again; with other input it is `IDEMPOTENCY_MISMATCH`.
      schema: {type: string}
    tags_any:
      name: tags_any
      in: query
      description: Links with at least one of these tags.
      schema: {$ref: "#/components/schemas/Tags"}
    tags_none:
      name: tags_none
      in: query
      description: Links with none of these tags.
      schema: {$ref: "#/components/schemas/Tags"}
    search:
      name: search
      in: query
      description: Literal text in the code, title or destination, in any letter case.
      schema: {type: string}
    created_after:
      name: created_after
      in: query
      description: Links made later than this.
      schema: {type: string, format: date-time}
    created_before:
      name: created_before
      in: query
      description: Links made earlier than this.
      schema: {type: string, format: date-time}
    deleted:
      name: deleted
      in: query
      description: True lists the trash.
      schema: {type: boolean, default: false}
    domain:
      name: domain
      in: query
      description: Links on this domain, given by its host.
      schema: {type: string}
    destination_url:
      name: destination_url
      in: query
      description: Links whose destination is exactly this, outer white space aside.
      schema: {type: string}
    broken:
      name: broken
      in: query
      description: True keeps the links whose `health` is broken, and false the others.
      schema: {type: boolean}
    from:
      name: from
      in: query
      description: The start of the range, inclusive. Write the `+` of an offset as `%2B`.
      schema: {type: string, format: date-time}
    to:
      name: to
      in: query
      description: The end of the range, exclusive.
      schema: {type: string, format: date-time}
    include_bots:
      name: include_bots
      in: query
      description: True adds the clicks of bots.
      schema: {type: boolean, default: false}
    interval:
      name: interval
      in: query
      description: Asks for `timeseries`, in up to 10,000 buckets of this length. A week starts on Monday.
      schema: {type: string, enum: [HOUR, DAY, WEEK, MONTH]}
      example: DAY
    time_zone:
      name: time_zone
      in: query
      description: The IANA zone whose clock cuts the buckets; UTC when left out. It needs `interval`.
      schema: {type: string}
    breakdown:
      name: breakdown
      in: query
      description: Asks for a breakdown by each of these.
      schema:
        type: array
        items: {type: string, enum: [LINK, COUNTRY, CITY, REFERRER, DEVICE, BROWSER, OS, LANGUAGE, UTM_SOURCE, UTM_MEDIUM, UTM_CAMPAIGN, RULE, VARIANT, CHANNEL]}
      example: [REFERRER]
    rows:
      name: limit
      in: query
      description: How many rows each breakdown has at most.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 10}
    country: {name: country, in: query, description: Clicks from these countries (ISO 3166-1 alpha-2)., schema: &values {$ref: "#/components/schemas/Values"}}
    city: {name: city, in: query, description: Clicks from these cities., schema: *values}
    referrer: {name: referrer, in: query, description: Clicks from these referring hosts., schema: *values}
    device: {name: device, in: query, description: Clicks on these kinds of device., schema: *values}
    browser: {name: browser, in: query, description: Clicks in these browsers., schema: *values}
    os: {name: os, in: query, description: Clicks on these systems., schema: *values}
    language: {name: language, in: query, description: Clicks with these languages., schema: *values}
    utm_source: {name: utm_source, in: query, description: Clicks with these sources., schema: *values}
    utm_medium: {name: utm_medium, in: query, description: Clicks with these media., schema: *values}
    utm_campaign: {name: utm_campaign, in: query, description: Clicks with these campaigns., schema: *values}
    rule: {name: rule, in: query, description: Clicks that the rules with these labels routed., schema: *values}
    variant: {name: variant, in: query, description: Clicks that got the variants with these labels., schema: *values}
    channel: {name: channel, in: query, description: "`qr` for scans, and `link` for other clicks.", schema: {type: array, maxItems: 100, items: {type: string, enum: [qr, link]}}}
    unknown:
      name: unknown
      in: query
      description: Adds the unknown value, which a breakdown shows as null, to the filter of each of these.
      schema:
        type: array
        items: {type: string, enum: [COUNTRY, CITY, REFERRER, DEVICE, BROWSER, OS, LANGUAGE, UTM_SOURCE, UTM_MEDIUM, UTM_CAMPAIGN, RULE, VARIANT]}
    webhook-id:
      name: webhook-id
      in: header
      required: true
      description: The same in every attempt, so that a repeat can be told.
      schema: {type: string}
    webhook-timestamp:
      name: webhook-timestamp
      in: header
      required: true
      description: The attempt's time, in Unix seconds.
      schema: {type: integer}
    webhook-signature:
      name: webhook-signature
      in: header
      required: true
      description: By Standard Webhooks. While a secret is rotated there are two, with a space between.
      schema: {type: string}

  headers:
    Idempotent-Replayed:
      description: Sent when earlier calls did all of the work.
      schema: {type: string, enum: ["true"]}
    Retry-After:
      description: The whole seconds to wait before a retry.
      required: true
      schema: {type: integer}
    RateLimit: {description: "The units left and the seconds until the reset, as in `\"key\";r=99;t=1`.", schema: {type: string}}
    RateLimit-Policy: {description: "The quota and its period in seconds, as in `\"key\";q=100;w=60`.", schema: {type: string}}
    RateLimit-Limit: {description: The key's quota of units. None of these headers is sent when the limit is off., schema: {type: integer}}
    RateLimit-Remaining: {description: The units that are left., schema: {type: integer}}
    RateLimit-Reset: {description: "The seconds until the quota is whole again; on a 429, the seconds to wait before a retry.", schema: {type: integer}}

  responses:
    WrittenLink:
      description: The link as it now is.
      headers: *written
      content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
    Stats:
      description: The counts.
      headers: *rate
      content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}
    Explanation:
      description: What the visit comes to.
      headers: *rate
      content: {application/json: {schema: {$ref: "#/components/schemas/VisitExplanation"}}}
    Domain:
      description: The domain.
      headers: *written
      content: {application/json: {schema: {$ref: "#/components/schemas/Domain"}}}
    BadRequest:
      description: "`BAD_REQUEST`: the body is not one JSON object in UTF-8, or the query string is not percent-encoded."
      content: *problem
    Unauthenticated:
      description: "`UNAUTHENTICATED`: the key is missing, wrong, expired or revoked."
      headers:
        WWW-Authenticate: {description: Always `Bearer`., required: true, schema: {type: string}}
      content: *problem
    Forbidden: {description: "`FORBIDDEN`: the key lacks the scope, or is not an instance owner's where that is needed.", content: *problem}
    NotFound: {description: "`NOT_FOUND`: the workspace has no such link, tag or domain.", content: *problem}
    TooLarge: {description: "`TOO_LARGE`: the body has over 8 MiB or 100,000 values.", content: *problem}
    Unprocessable:
      description: "`INVALID`, or for a write `CODE_TAKEN`, `IDEMPOTENCY_MISMATCH` or `VERSION_CONFLICT`. `field` names what is at fault."
      content: *problem
    RateLimited:
      description: "`RATE_LIMITED`: the key is over its rate, or the address has sent too many wrong keys. Nothing was done. Only the first has the `RateLimit` headers."
      headers:
        Retry-After: {$ref: "#/components/headers/Retry-After"}
        RateLimit: {$ref: "#/components/headers/RateLimit"}
        RateLimit-Policy: {$ref: "#/components/headers/RateLimit-Policy"}
        RateLimit-Limit: {$ref: "#/components/headers/RateLimit-Limit"}
        RateLimit-Remaining: {$ref: "#/components/headers/RateLimit-Remaining"}
        RateLimit-Reset: {$ref: "#/components/headers/RateLimit-Reset"}
      content: *problem
    Internal: {description: "`INTERNAL`: the server's log has the cause.", content: *problem}
    Unavailable:
      description: "`UNAVAILABLE`: the database is away, or the server is busy."
      headers:
        Retry-After: {$ref: "#/components/headers/Retry-After"}
      content: *problem

  schemas:
    Link:
      type: object
      description: A short code and the place it leads to.
      required: [id, code, domain, short_url, destination_url, title, tags, click_count, version, created_at, updated_at, deleted_at,
        state, former_codes, redirect_status, starts_at, expires_at, paused, max_clicks, remaining_clicks, fallback_url, has_password, confirm, forward_query, rules, variants, takedown_reason, health]
      properties:
        id: {type: string, description: Opaque and permanent.}
        code: {type: string, description: "The path of the short URL, without the first slash."}
        domain: {type: string, description: The host of the short URL.}
        short_url: {type: string, description: The address to share. Characters outside ASCII are percent-encoded.}
        destination_url: {type: string, description: "As it was given, outer white space aside."}
        title: {type: [string, "null"], description: A name for people.}
        tags: {type: array, items: {type: string}, description: "In the order given, each spelt as the workspace first wrote it."}
        click_count: {type: integer, format: int64, description: "Clicks by people, with any total carried over by an import."}
        version: {type: integer, description: Rises by one with every change.}
        created_at: {type: string, format: date-time, description: When the link was made.}
        updated_at: {type: string, format: date-time, description: When `version` last rose.}
        deleted_at: {type: [string, "null"], format: date-time, description: Set while the link is in the trash.}
        state: {type: string, enum: [DELETED, TAKEN_DOWN, BLOCKED, PAUSED, SCHEDULED, EXPIRED, USED_UP, LIVE], description: "Whether a visit now would be redirected, and if not, why. If several apply, it is the first."}
        former_codes: {type: array, items: {type: string}, description: "The codes that it had before, last first. They still lead to it."}
        redirect_status: {type: integer, description: "301, 302, 307 or 308."}
        starts_at: {type: [string, "null"], format: date-time, description: Before this it is not live.}
        expires_at: {type: [string, "null"], format: date-time, description: From this on it is not live.}
        paused: {type: boolean, description: True while it is switched off.}
        max_clicks: {type: [integer, "null"], description: "How many clicks by people it allows, over its whole life."}
        remaining_clicks: {type: [integer, "null"], description: How many of `max_clicks` are left. Null without a limit.}
        fallback_url: {type: [string, "null"], description: Where visitors go when it is not live.}
        has_password: {type: boolean, description: True if visitors must give a password. The password cannot be read back.}
        confirm: {type: [boolean, "null"], description: "True if every visitor must press a button, and false if no person must. Null means true for `max_clicks` of 10 or less."}
        forward_query: {type: boolean, description: True if the visitor's query string is added to the destination.}
        rules: {type: array, items: {$ref: "#/components/schemas/Rule"}, description: "The first rule that matches wins; with none, a variant; with none, `destination_url`."}
        variants: {type: array, items: {$ref: "#/components/schemas/Variant"}, description: The destinations of a split test.}
        takedown_reason: {type: [string, "null"], description: Why an instance owner took it down. Null unless one did.}
        health: {anyOf: [$ref: "#/components/schemas/LinkHealth", type: "null"], description: "What the last check of its destinations found. Null until one was made, which takes `WAYPOST_LINK_CHECK`."}
    LinkPage:
      type: object
      description: One page of links.
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Link"}, description: The page's links.}
        next_cursor: {type: [string, "null"], description: Pass it as `cursor` for the next page. Null on the last.}
    CreateLinkInput:
      type: object
      description: A new link.
      additionalProperties: false
      required: [destination_url]
      properties:
        destination_url: {type: string, description: "An absolute URL of up to 32,768 bytes."}
        code:
          type: [string, "null"]
          description: "A custom code of up to 200 visible characters, with `/` between segments. It cannot hold a space, `?`, `#`, `%` or a backslash."
        code_strategy:
          type: [string, "null"]
          enum: [RANDOM, SEQUENTIAL, HASH, null]
          default: RANDOM
          description: How to generate the code when `code` is left out.
        title: {type: [string, "null"], maxLength: 1000, description: A name for people.}
        tags: {type: [array, "null"], items: {type: string}, description: "Up to 50, of up to 200 characters each."}
        domain: {type: [string, "null"], description: "The host of one of the workspace's domains. Left out, the default domain."}
        redirect_status: {type: [integer, "null"], enum: [301, 302, 307, 308, null], description: The status of the redirect. Null is 302.}
        starts_at: {type: [string, "null"], format: date-time, description: Before this the link is not live.}
        expires_at: {type: [string, "null"], format: date-time, description: From this on the link is not live. It must be after `starts_at`.}
        paused: {type: [boolean, "null"], description: True switches the link off.}
        max_clicks: {type: [integer, "null"], minimum: 1, description: How many clicks by people the link allows.}
        fallback_url: {type: [string, "null"], description: Where visitors go when the link is not live.}
        password: {type: [string, "null"], maxLength: 200, description: Visitors must type it first.}
        confirm: {type: [boolean, "null"], description: "True makes every visitor press a button, so a mail scanner cannot use the link up. False never asks a person. Left out or null, it is true for `max_clicks` of 10 or less."}
        forward_query: {type: [boolean, "null"], description: True adds the visitor's query string to the destination.}
        rules: {type: [array, "null"], maxItems: 50, items: {$ref: "#/components/schemas/RuleInput"}, description: "The first rule that matches wins; with none, a variant; with none, `destination_url`."}
        variants: {type: [array, "null"], maxItems: 50, items: {$ref: "#/components/schemas/VariantInput"}, description: "Visitors are shared among them by weight, and each keeps theirs."}
        idempotency_key: {type: [string, "null"], maxLength: 255, description: "As the `Idempotency-Key` header, for this one link."}
    CreateLinksInput:
      type: object
      description: Many new links.
      additionalProperties: false
      required: [inputs]
      properties:
        inputs: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/CreateLinkInput"}, description: The links to make.}
        idempotency_key: &bodyKey {type: [string, "null"], maxLength: 255, description: The same as the `Idempotency-Key` header.}
    UpdateLinkInput:
      type: object
      description: A change to a link.
      additionalProperties: false
      properties:
        destination_url: {type: string, description: A new destination. It cannot be cleared.}
        code: {type: string, description: "A new custom code, on the same domain. The old one keeps working. It cannot be cleared."}
        title: {type: [string, "null"], maxLength: 1000, description: A new title.}
        tags: {type: [array, "null"], items: {type: string}, description: Replaces all of the link's tags.}
        redirect_status: {type: [integer, "null"], enum: [301, 302, 307, 308, null], description: The status of the redirect. Null is 302.}
        starts_at: {type: [string, "null"], format: date-time, description: Before this the link is not live.}
        expires_at: {type: [string, "null"], format: date-time, description: From this on the link is not live. It must be after `starts_at`.}
        paused: {type: [boolean, "null"], description: "True switches the link off, and false on again."}
        max_clicks: {type: [integer, "null"], minimum: 1, description: "How many clicks by people the link allows, with those that it has had."}
        fallback_url: {type: [string, "null"], description: Where visitors go when the link is not live.}
        password: {type: [string, "null"], maxLength: 200, description: A new password. Null removes it.}
        confirm: {type: [boolean, "null"], description: "True makes every visitor press a button, and false never asks a person. Null means true for `max_clicks` of 10 or less."}
        forward_query: {type: [boolean, "null"], description: True adds the visitor's query string to the destination.}
        rules: {type: [array, "null"], maxItems: 50, items: {$ref: "#/components/schemas/RuleInput"}, description: Replaces all of the link's rules.}
        variants: {type: [array, "null"], maxItems: 50, items: {$ref: "#/components/schemas/VariantInput"}, description: Replaces all of the link's variants.}
        expected_version: {type: [integer, "null"], description: Fails with `VERSION_CONFLICT` if the link has changed since.}
        idempotency_key: *bodyKey
    BulkResults:
      type: object
      description: The answer to a bulk call.
      required: [data]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/BulkResult"}, description: "One for each input, in order."}
    BulkResult:
      type: object
      description: What became of one input.
      required: [link, replayed, error]
      properties:
        link: {anyOf: [$ref: "#/components/schemas/Link", type: "null"], description: The link as it now is. Null when there is an `error`.}
        replayed: {type: boolean, description: True when an earlier call did the work.}
        error: {anyOf: [$ref: "#/components/schemas/Problem", type: "null"], description: Why nothing was done.}
    TagLinksInput:
      type: object
      description: A change to the tags of many links.
      additionalProperties: false
      required: [ids]
      properties:
        ids: {type: array, maxItems: 1000, items: {type: string}, description: Links outside the trash.}
        add: {type: [array, "null"], items: {type: string}, description: "Tags to give each link, behind those that it has."}
        remove: {type: [array, "null"], items: {type: string}, description: Tags to take from each link. None may also be in `add`.}
        idempotency_key: *bodyKey
    LinkRefsInput:
      type: object
      description: The links to delete or restore.
      additionalProperties: false
      required: [ids]
      properties:
        ids: {type: array, maxItems: 1000, items: {type: string}, description: Their ids.}
        idempotency_key: *bodyKey
    Rule:
      type: object
      description: Sends the visitors who match to another destination.
      required: [destination_url, name, label, countries, languages, platforms, starts_at, ends_at, weekdays, from_time, until_time, time_zone, query]
      properties:
        destination_url: {type: string, description: Where they go.}
        name: {type: [string, "null"], description: As it was given.}
        label: {type: string, description: "Its value in a breakdown by `RULE`: its name, or else its conditions in words."}
        countries: {type: array, items: {type: string}, description: In capitals.}
        languages: {type: array, items: {type: string}, description: Such as `de` or `pt-BR`.}
        platforms: {type: array, items: &platform {type: string, enum: [IOS, ANDROID, MOBILE, DESKTOP]}, description: The kinds of device.}
        starts_at: {type: [string, "null"], format: date-time, description: It holds from this on.}
        ends_at: {type: [string, "null"], format: date-time, description: It holds before this.}
        weekdays: {type: array, items: &weekday {type: string, enum: [MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY]}, description: Days in `time_zone`.}
        from_time: {type: [string, "null"], description: It holds each day from this time on.}
        until_time: {type: [string, "null"], description: It holds each day before this time.}
        time_zone: {type: [string, "null"], description: Null is UTC.}
        query: {type: array, items: {$ref: "#/components/schemas/QueryMatch"}, description: Parameters of which the visitor's query string must have one.}
    RuleInput:
      type: object
      description: All given parts must hold; within a list, any entry. An empty list is the same as leaving the part out.
      additionalProperties: false
      required: [destination_url]
      properties:
        destination_url: {type: string, description: Where the visitors who match go.}
        name: {type: [string, "null"], maxLength: 100, description: What statistics call the rule.}
        label: {type: [string, "null"], description: "Ignored, so that what a link has can be sent back as it came."}
        countries: {type: [array, "null"], items: {type: string}, description: "ISO 3166-1 alpha-2 codes, in any letter case."}
        languages: {type: [array, "null"], maxItems: 100, items: {type: string}, description: "Tags for the visitor's most preferred language. `de` matches `de-AT`, but `de-AT` does not match `de`."}
        platforms: {type: [array, "null"], items: *platform, description: The kinds of device. A bot has none.}
        starts_at: {type: [string, "null"], format: date-time, description: The rule holds from this on.}
        ends_at: {type: [string, "null"], format: date-time, description: The rule holds before this.}
        weekdays: {type: [array, "null"], items: *weekday, description: Days in `time_zone`. Hours that run past midnight belong to the day on which they began.}
        from_time: {type: [string, "null"], description: "The rule holds each day from this time on, such as `09:00`."}
        until_time: {type: [string, "null"], description: "The rule holds each day before this time. If it is before `from_time`, the hours run past midnight."}
        time_zone: {type: [string, "null"], description: "The IANA zone of `weekdays`, `from_time` and `until_time`. Left out, UTC."}
        query: {type: [array, "null"], maxItems: 20, items: {$ref: "#/components/schemas/QueryMatchInput"}, description: Parameters of which the visitor's query string must have one.}
    QueryMatch:
      type: object
      description: A parameter that a rule looks for.
      required: [name, value]
      properties:
        name: {type: string, description: Such as `utm_source`.}
        value: {type: [string, "null"], description: Null is any value or none.}
    QueryMatchInput:
      type: object
      description: A parameter of the visitor's query string. Both parts are compared decoded, letter for letter.
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, maxLength: 200, description: Such as `utm_source`.}
        value: {type: [string, "null"], maxLength: 200, description: "Left out, any value or none."}
    Variant:
      type: object
      description: One side of a split test.
      required: [destination_url, weight, name, label]
      properties:
        destination_url: {type: string, description: Where its visitors go.}
        weight: {type: integer, description: "Its share, against the other weights."}
        name: {type: [string, "null"], description: As it was given.}
        label: {type: string, description: "Its value in a breakdown by `VARIANT`: its name, or else its destination."}
    VariantInput:
      type: object
      description: One side of a split test.
      additionalProperties: false
      required: [destination_url, weight]
      properties:
        destination_url: {type: string, description: Where its visitors go.}
        weight: {type: integer, minimum: 0, maximum: 1000000, description: "Its share, against the other weights. They cannot all be 0."}
        name: {type: [string, "null"], maxLength: 100, description: What statistics call the variant.}
        label: {type: [string, "null"], description: "Ignored, so that what a link has can be sent back as it came."}
    LinkHealth:
      type: object
      description: The result of checking a link's destinations.
      required: [is_broken, checked_at, broken_since, url, status, problem]
      properties:
        is_broken: {type: boolean, description: True once checks in a row have failed.}
        checked_at: {type: string, format: date-time, description: When it was last checked.}
        broken_since: {type: [string, "null"], format: date-time, description: When the first of those checks failed. Null unless it is broken.}
        url: {type: [string, "null"], description: The URL that failed. Null if none did.}
        status: {type: [integer, "null"], description: The HTTP status with which it failed. Null if it gave none.}
        problem: {type: [string, "null"], description: "Why it failed, for people."}
    LinkRevisionPage:
      type: object
      description: One page of versions.
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/LinkRevision"}, description: The page's versions.}
        next_cursor: {type: [string, "null"], description: Pass it as `cursor` for the next page. Null on the last.}
    LinkRevision:
      type: object
      description: One version of a link, and the change that made it.
      required: [version, kind, at, actor, changes, link]
      properties:
        version: {type: integer, description: As the link's `version`.}
        kind: {type: string, enum: [CREATED, UPDATED, DELETED, RESTORED], description: What the change did.}
        at: {type: string, format: date-time, description: When it was made.}
        actor: {anyOf: [$ref: "#/components/schemas/Actor", type: "null"], description: Who made it. Null for a change that a restore made.}
        changes: {type: array, items: {$ref: "#/components/schemas/FieldChange"}, description: "What differs from the version before. For the first version, all that was set."}
        link: {$ref: "#/components/schemas/Link", description: "The link as the change left it. Its counts, health and former codes are the present ones."}
    Actor:
      type: object
      description: Who made a change.
      required: [name, api_key_id, account_id]
      properties:
        name: {type: string, description: The name of the account or the API key.}
        api_key_id: {type: [string, "null"], description: "The key's id, if it is one of this workspace's. Null for the bootstrap key."}
        account_id: {type: [string, "null"], description: The account's id. Null for a key.}
    FieldChange:
      type: object
      description: One field that a change touched, as text for people. A list has one entry on each line.
      required: [field, before, after]
      properties:
        field: {type: string, description: Its name in `UpdateLinkInput`.}
        before: {type: [string, "null"], description: Null if it was not set. A password is shown as `(hidden)`.}
        after: {type: [string, "null"], description: Null if it is not set.}
    RevertLinkInput:
      type: object
      description: Which version to go back to.
      additionalProperties: false
      required: [version]
      properties:
        version: {type: integer, description: A version from the link's history.}
        expected_version: {type: [integer, "null"], description: Fails with `VERSION_CONFLICT` if the link has changed since.}
        idempotency_key: *bodyKey
    ExplainVisitInput:
      type: object
      description: A visit to a link.
      additionalProperties: false
      properties:
        draft: {anyOf: [$ref: "#/components/schemas/CreateLinkInput", type: "null"], description: A destination and behaviour to take in place of the link's own.}
        visitor: {anyOf: [$ref: "#/components/schemas/VisitorInput", type: "null"], description: "Left out, one of whom nothing is known."}
    ExplainDraftInput:
      type: object
      description: A visit to a link that is not saved.
      additionalProperties: false
      required: [draft]
      properties:
        draft: {$ref: "#/components/schemas/CreateLinkInput", description: Only its destination and its behaviour are looked at.}
        visitor: {anyOf: [$ref: "#/components/schemas/VisitorInput", type: "null"], description: "Left out, one of whom nothing is known."}
    VisitorInput:
      type: object
      description: A visitor. What is left out is unknown, and matches no rule that asks for it.
      additionalProperties: false
      properties:
        country: {type: [string, "null"], description: "ISO 3166-1 alpha-2. Left out, it is looked up by `address`."}
        language: {type: [string, "null"], description: "A language tag, or a whole `Accept-Language` header."}
        platform: {type: [string, "null"], enum: [IOS, ANDROID, MOBILE, DESKTOP, null], description: "Left out, it is read from `user_agent`. `IOS` and `ANDROID` stand for a phone."}
        user_agent: {type: [string, "null"], description: A `User-Agent` header.}
        address: {type: [string, "null"], description: An IP address. With `user_agent` it decides the variant.}
        query: {type: [string, "null"], description: "The query string of the short URL, with or without its `?`."}
        at: {type: [string, "null"], format: date-time, description: "Left out, now."}
    VisitExplanation:
      type: object
      description: What a visit comes to.
      required: [state, status, asks_password, outcomes, reasons]
      properties:
        state: {type: string, enum: [DELETED, TAKEN_DOWN, BLOCKED, PAUSED, SCHEDULED, EXPIRED, USED_UP, LIVE], description: The link's state at that time.}
        status: {type: integer, description: "The HTTP status of the last answer, after any password or button."}
        asks_password: {type: boolean, description: True if the visitor must type the password first.}
        outcomes: {type: array, items: {$ref: "#/components/schemas/VisitOutcome"}, description: "Where the visitor goes. There are several if that depends on a variant and `address` is unknown, and none for a dead end."}
        reasons: {type: array, items: {type: string}, description: "Why, as sentences for people, in the order of the checks."}
    VisitOutcome:
      type: object
      description: A place where a visit can end.
      required: [url, via, index, label, chance]
      properties:
        url: {type: string, description: "The `Location` header, with any forwarded query."}
        via: {type: string, enum: [DESTINATION, RULE, VARIANT, FALLBACK], description: Which of the link's URLs it is.}
        index: {type: [integer, "null"], description: "For a rule or a variant, its place in its list, from 0."}
        label: {type: [string, "null"], description: "For a rule or a variant, its label."}
        chance: {type: number, description: "How likely it is, from 0 to 1."}
    Tag:
      type: object
      description: A label on links. Tags match in any letter case.
      required: [name, link_count]
      properties:
        name: {type: string, description: As it was first written.}
        link_count: {type: integer, format: int64, description: How many links outside the trash have it.}
    TagPage:
      type: object
      description: One page of tags.
      required: [data, next_cursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Tag"}, description: The page's tags.}
        next_cursor: {type: [string, "null"], description: Pass it as `cursor` for the next page. Null on the last.}
    RenameTagInput:
      type: object
      description: A tag's new name.
      additionalProperties: false
      required: [name, new_name]
      properties:
        name: {type: string, description: The tag.}
        new_name: {type: string, description: "It may be the same name in another letter case, which changes no link's version."}
        idempotency_key: *bodyKey
    MergeTagsInput:
      type: object
      description: Tags to make one.
      additionalProperties: false
      required: [names, into]
      properties:
        names: {type: array, items: {type: string}, description: From 1 to 50 tags that are to go.}
        into: {type: string, description: The tag that their links get. It need not exist.}
        idempotency_key: *bodyKey
    DeleteTagInput:
      type: object
      description: A tag to delete.
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, description: The tag.}
        idempotency_key: *bodyKey
    Retagged:
      type: object
      description: The result of renaming, merging or deleting tags.
      required: [tag, changed_links, is_complete]
      properties:
        tag: {anyOf: [$ref: "#/components/schemas/Tag", type: "null"], description: The tag that the links now have. Null for a deletion.}
        changed_links: {type: integer, format: int64, description: How many links this call changed.}
        is_complete: {type: boolean, description: False when there were more links than 20 seconds allow. The work goes on in the background. Send the same call again to wait for the rest.}
    Domain:
      type: object
      description: A host with codes of its own.
      required: [id, host, is_default, root_url, not_found_url, apple_app_site_association, asset_links]
      properties:
        id: {type: string, description: Opaque and permanent.}
        host: {type: string, description: "In lower case and punycode, as a link's `domain`."}
        is_default: {type: boolean, description: "True for the base URL's host, which all workspaces share."}
        root_url: {type: [string, "null"], description: Where `/` leads.}
        not_found_url: {type: [string, "null"], description: "Where an unknown code leads, instead of a 404."}
        apple_app_site_association: {type: [string, "null"], description: "The text of a JSON object of up to 128 KiB, served as `/.well-known/apple-app-site-association`."}
        asset_links: {type: [string, "null"], description: "The text of a JSON list of up to 128 KiB, served as `/.well-known/assetlinks.json`."}
    DomainList:
      type: object
      description: The domains that a workspace can use.
      required: [data]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Domain"}, description: The default domain comes first.}
    CreateDomainInput:
      type: object
      description: A new domain.
      additionalProperties: false
      required: [host]
      properties:
        host: {type: string, description: "Such as `go.example.com`, in any letter case or script. A port goes into short URLs, and is ignored in matching."}
        root_url: {type: [string, "null"], description: Where `/` leads.}
        not_found_url: {type: [string, "null"], description: "Where an unknown code leads, instead of a 404."}
        apple_app_site_association: {type: [string, "null"], description: "The text of a JSON object of up to 128 KiB, served as `/.well-known/apple-app-site-association`."}
        asset_links: {type: [string, "null"], description: "The text of a JSON list of up to 128 KiB, served as `/.well-known/assetlinks.json`."}
        idempotency_key: *bodyKey
    UpdateDomainInput:
      type: object
      description: A change to a domain.
      additionalProperties: false
      properties:
        root_url: {type: [string, "null"], description: Where `/` leads.}
        not_found_url: {type: [string, "null"], description: "Where an unknown code leads, instead of a 404."}
        apple_app_site_association: {type: [string, "null"], description: "The text of a JSON object of up to 128 KiB, served as `/.well-known/apple-app-site-association`."}
        asset_links: {type: [string, "null"], description: "The text of a JSON list of up to 128 KiB, served as `/.well-known/assetlinks.json`."}
        idempotency_key: *bodyKey
    Stats:
      type: object
      description: The clicks that match the filters in a range of time.
      required: [clicks, bot_clicks, visitors, scans, timeseries, breakdowns, from, to, notice, live_cursor]
      properties:
        clicks: {type: integer, format: int64, description: "People's clicks, and with `include_bots` the bots' too."}
        bot_clicks: {type: integer, format: int64, description: "The clicks of bots, whether or not `clicks` includes them."}
        visitors: {type: integer, format: int64, description: The clicks that were a visitor's first on that link on that UTC day.}
        scans: {type: integer, format: int64, description: How many of `clicks` were scans of a QR code.}
        timeseries:
          type: [array, "null"]
          items: {$ref: "#/components/schemas/Bucket"}
          description: Every bucket of the range, empty ones too. Null without `interval`.
        breakdowns:
          type: object
          additionalProperties: {type: array, items: {$ref: "#/components/schemas/Slice"}}
          description: For each `breakdown`, under its name in lower case, the largest rows first.
        from: {type: [string, "null"], format: date-time, description: The start of the range that was counted. It is the one asked for unless there is a `notice`.}
        to: {type: [string, "null"], format: date-time, description: The end of the range that was counted.}
        notice: {type: [string, "null"], description: Set when the range had to be changed because single clicks that old are no longer kept.}
        live_cursor: {type: string, description: Pass it as `after` to the GraphQL subscription `clicks` for exactly the clicks that came later.}
    Bucket:
      type: object
      description: One step of a time series.
      required: [start, clicks]
      properties:
        start: {type: string, format: date-time, description: "When the bucket begins, in UTC."}
        clicks: {type: integer, format: int64, description: The clicks from `start` up to the next bucket.}
    Slice:
      type: object
      description: One row of a breakdown.
      required: [value, clicks]
      properties:
        value: {type: [string, "null"], description: Null where it is unknown.}
        clicks: {type: integer, format: int64, description: The clicks with this value.}
        link: {$ref: "#/components/schemas/Link", description: Only in a breakdown by `LINK`.}
    Problem:
      type: object
      description: An error, by RFC 9457.
      required: [type, title, status, code, detail]
      properties:
        type: {type: string, description: Always `about:blank`.}
        title: {type: string, description: The name of the status.}
        status: {type: integer, description: The HTTP status.}
        code:
          type: string
          enum: [INVALID, NOT_FOUND, CODE_TAKEN, IDEMPOTENCY_MISMATCH, VERSION_CONFLICT, UNAUTHENTICATED, FORBIDDEN, RATE_LIMITED,
            BAD_REQUEST, METHOD_NOT_ALLOWED, TOO_LARGE, UNAVAILABLE, INTERNAL]
          description: The kind of fault, for programs.
        detail: {type: string, description: "The cause, for people."}
        field: {type: string, description: "The field or parameter at fault, where one is. Inside a list it has a path, such as `rules[1].countries`."}
        options: &options
          type: array
          items: {type: string}
          description: "Parameters of an import that would settle this, each an alternative, such as `date_order=dmy`. A word in capitals is to be filled in."
        choices: &choices
          type: array
          description: Describes those of the options whose names do not say enough.
          items:
            type: object
            required: [option, label]
            properties:
              option: {type: string, description: One of the options.}
              label: {type: string, description: "What it does, for people."}
              sample: {type: string, description: A part of the file as it would be read.}
    ImportReport:
      type: object
      description: An import that reached the end of its file. In a dry run the counts are what would happen.
      required: [created, unchanged, failed, dry_run, source, columns, notes, samples, failures]
      properties:
        created: &created {type: integer, format: int64, description: Rows that were added.}
        unchanged: &unchanged {type: integer, format: int64, description: Rows that were there already.}
        failed: &failed {type: integer, format: int64, description: Rows that were left out.}
        dry_run: {type: boolean, description: True if nothing was written.}
        source: {type: string, description: "The kind of file, for people."}
        columns:
          type: array
          description: What each column was taken for.
          items:
            type: object
            required: [name, field]
            properties:
              name: {type: string, description: As the file has it.}
              field: {type: string, description: Empty if the column was left out.}
        notes:
          type: array
          description: What the user should know.
          items:
            type: object
            required: [message]
            properties:
              message: {type: string, description: For people.}
              options: *options
        samples: {type: array, items: {$ref: "#/components/schemas/ImportSample"}, description: The first 20 rows that did not fail.}
        failures: {type: array, items: {$ref: "#/components/schemas/ImportFailure"}, description: "The first 100, or fewer if they are long. The streamed answer has all."}
    ImportSample:
      type: object
      description: A row as it was understood.
      required: [line, short_url, destination_url, title, tags, created_at, expires_at, clicks, paused]
      properties:
        line: &line {type: integer, format: int64, description: Where the row starts in the file.}
        outcome: {type: string, enum: [created, unchanged], description: Left out for a click.}
        short_url: {type: string, description: "Empty for a row without a code, unless this call made its link."}
        destination_url: {type: string, description: Where the link leads.}
        title: {type: string, description: Empty if it has none.}
        tags: {type: array, items: {type: string}, description: As the file has them.}
        created_at: {type: [string, "null"], format: date-time, description: "When the link was made, or the time of the click."}
        expires_at: {type: [string, "null"], format: date-time, description: When the link ends.}
        clicks: {type: integer, format: int64, description: The total that it brings along.}
        paused: {type: boolean, description: True if it arrives paused.}
    ImportFailure:
      type: object
      description: A row that was left out.
      required: [line, row, code, message, text]
      properties:
        line: *line
        row: {type: integer, format: int64, description: Its number among the rows.}
        code: {type: string, enum: [INVALID, NOT_FOUND, CODE_TAKEN, TOO_LARGE], description: The kind of fault.}
        field: {type: string, description: "The field at fault, where one is."}
        message: {type: string, description: "The cause, for people."}
        options: *options
        text: {type: string, description: "The row with its reason. Joined in order, the failures' texts are a file to correct and import: CSV in UTF-8, or an object a line if the source was JSON. It gains `import_error`, which an import ignores, and `import_options` if it must be read with options. A row past the size limit has only its line number."}
    ImportEvent:
      type: object
      description: A line of a streamed answer, with one of these fields.
      properties:
        progress:
          type: object
          description: Sent about four times a second.
          required: [phase, done, total, created, unchanged, failed]
          properties:
            phase: {type: string, enum: [reading, matching, importing], description: Only clicks are matched to their links first.}
            done: {type: integer, format: int64, description: How much of `total` is done.}
            total: {type: integer, format: int64, description: "Bytes while reading, and rows after that."}
            created: *created
            unchanged: *unchanged
            failed: *failed
        failure: {$ref: "#/components/schemas/ImportFailure", description: Sent for every row that fails.}
        report: {$ref: "#/components/schemas/ImportReport", description: The last line of an import that is complete.}
        problem:
          type: object
          description: The last line of one that stopped.
          required: [code, detail]
          properties:
            code: {type: string, description: As in a `Problem`.}
            detail: {type: string, description: "The cause, for people."}
            field: {type: string, description: "The parameter at fault, where one is."}
            options: *options
            choices: *choices
    LinkEvent:
      type: object
      description: A write to a link, or a change in its health.
      required: [type, timestamp, data]
      properties:
        type: {type: string, enum: [link.created, link.updated, link.deleted, link.restored, link.erased, link.broken, link.recovered], description: What happened.}
        timestamp: {type: string, format: date-time, description: When it happened.}
        data: {$ref: "#/components/schemas/Link", description: The link.}
    ClicksEvent:
      type: object
      description: A batch of clicks.
      required: [type, timestamp, data]
      properties:
        type: {type: string, enum: [link.clicked], description: What happened.}
        timestamp: {type: string, format: date-time, description: The time of the batch's last click.}
        data:
          type: object
          description: The batch.
          required: [clicks]
          properties:
            clicks: {type: array, items: {$ref: "#/components/schemas/Click"}, description: "Up to 100, in the order of the click log."}
    TestEvent:
      type: object
      description: What the GraphQL mutation `testWebhook` sends.
      required: [type, timestamp, data]
      properties:
        type: {type: string, enum: [webhook.test], description: What happened.}
        timestamp: {type: string, format: date-time, description: When it was asked for.}
        data:
          type: object
          description: Whom it is for.
          required: [webhook_id]
          properties:
            webhook_id: {type: string, description: The webhook's id.}
    Click:
      type: object
      description: One visit that was redirected. What is unknown about it is null.
      required: [id, link_id, at, is_bot, referrer, country, city, device, browser, os, language, utm_source, utm_medium, utm_campaign, rule, variant, is_scan]
      properties:
        id: {type: string, description: Opaque and unique.}
        link_id: {type: string, description: The link that was clicked.}
        at: {type: string, format: date-time, description: When the redirect was answered.}
        is_bot: {type: boolean, description: "True for a crawler, preview, monitor or script."}
        referrer: {type: [string, "null"], description: The referring host.}
        country: {type: [string, "null"], description: ISO 3166-1 alpha-2.}
        city: {type: [string, "null"], description: The city's English name.}
        device: {type: [string, "null"], description: "`desktop`, `mobile`, `tablet`, `tv` or `console`, or `bot`."}
        browser: {type: [string, "null"], description: "The browser's name without a version. For a bot, its name."}
        os: {type: [string, "null"], description: The system's name without a version.}
        language: {type: [string, "null"], description: "The visitor's most preferred language without its region, such as `de`."}
        utm_source: {type: [string, "null"], description: &utm "That of the visit, or else of the destination as it was then."}
        utm_medium: {type: [string, "null"], description: *utm}
        utm_campaign: {type: [string, "null"], description: *utm}
        rule: {type: [string, "null"], description: The label of the rule that chose the destination.}
        variant: {type: [string, "null"], description: The label of the variant that the visitor got.}
        is_scan: {type: boolean, description: True if the visit came from one of Waypost's QR codes.}
    Tags:
      type: array
      description: Up to 50 tags, in any letter case.
      items: {type: string}
    Values:
      type: array
      description: Values of a dimension, spelt as a breakdown gives them.
      maxItems: 100
      items: {type: string}
