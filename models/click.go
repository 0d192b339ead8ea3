package models

import "time"

// Click is one visit that was redirected.
type Click struct {
	ID       string
	At       time.Time
	Link     *Link
	Referrer *string
	IsBot    bool
}

// ClickEdge is a click with its place in the click log.
type ClickEdge struct {
	Cursor string
	Node   *Click
}

// ClickFilter narrows a stream of clicks. All given parts must hold.
type ClickFilter struct {
	LinkIDs     []string
	Tags        []string
	IncludeBots bool
}
