package store

import (
	"context"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/waypost/waypost/models"
)

const (
	// A cached set is read anew if the link log has more than minChangesToFollow entries since, and also more than one
	// for every linksPerChange of its links. Following a change costs about as much as reading so many links.
	minChangesToFollow = 1000
	linksPerChange     = 10
	// minTagSetAge is how long a cached set stays. A snapshot that began before the set was read cannot use it,
	// so replacing it after every change would make most reports during a long write read the tag anew.
	minTagSetAge = time.Second
)

// tagKey names a tag's links in one numbering of them.
type tagKey struct {
	serial int64
	tagID  int64
}

// taggedLinks is the links that had a tag at a position of the link log, those in the trash too. It never changes.
type taggedLinks struct {
	links    *bitset.BitSet
	position int64
	// mark tells the entry at that position from another one that is there after the database has gone back in time.
	mark   changeMark
	readAt time.Time
}

type changeMark struct {
	linkID    int64
	unixMicro int64
}

func (t *taggedLinks) bytes() int {
	const entryBytes = 300
	return entryBytes + 8*len(t.links.Words())
}

// linksWithAnyTag returns a new set of the workspace's links that have one of some tags. It may include erased ones.
func (s *Snapshot) linksWithAnyTag(
	ctx context.Context, workspaceID models.WorkspaceID, tagKeys []string,
) (*bitset.BitSet, error) {
	const sql = `SELECT id FROM tags WHERE workspace_id = $1 AND caseless_key = ANY($2)`
	tagIDs, err := s.readIDs(ctx, sql, parameters{workspaceID, tagKeys})
	if err != nil {
		return nil, err
	}

	union := &bitset.BitSet{}
	for _, tagID := range tagIDs {
		links, err := s.linksWithTag(ctx, workspaceID, tagID)
		if err != nil {
			return nil, err
		}
		union.InPlaceUnion(links)
	}
	return union, nil
}

// linksWithTag returns a tag's links, from the cache and the changes since if it can. The set must not be changed.
func (s *Snapshot) linksWithTag(
	ctx context.Context, workspaceID models.WorkspaceID, tagID int64,
) (*bitset.BitSet, error) {
	key := tagKey{serial: s.blocks.Links(workspaceID).Serial, tagID: tagID}
	cached, _ := s.cache.tags.Get(key)
	canFollow, err := s.canFollow(ctx, cached)
	if err != nil {
		return nil, err
	}
	if canFollow && cached.position == s.linkPosition {
		return cached.links, nil
	}

	var links *bitset.BitSet
	if canFollow {
		links, err = s.followChanges(ctx, workspaceID, tagID, cached)
	} else {
		links, err = s.readTaggedLinks(ctx, workspaceID, tagID)
	}
	if err != nil {
		return nil, err
	}
	if cached != nil && time.Since(cached.readAt) < minTagSetAge {
		return links, nil
	}

	mark, err := s.readChangeMark(ctx, s.linkPosition)
	if err != nil {
		return nil, err
	}
	s.cache.tags.Set(key, &taggedLinks{links: links, position: s.linkPosition, mark: mark, readAt: time.Now()})
	return links, nil
}

// canFollow reports whether a cached set, which may be nil, leads to this snapshot's by a few changes.
func (s *Snapshot) canFollow(ctx context.Context, cached *taggedLinks) (bool, error) {
	if cached == nil || cached.position > s.linkPosition {
		return false, nil
	}
	if s.linkPosition-cached.position > max(minChangesToFollow, int64(cached.links.Count())/linksPerChange) {
		return false, nil
	}
	mark, err := s.readChangeMark(ctx, cached.position)
	return mark == cached.mark && mark != changeMark{}, err
}

func (s *Snapshot) readChangeMark(ctx context.Context, position int64) (changeMark, error) {
	var mark changeMark
	const sql = `SELECT link_id, at FROM link_changes WHERE position = $1`
	err := eachRow(ctx, s.conn, sql, parameters{position}, func(row binaryRow) {
		mark = changeMark{linkID: row.int64(0), unixMicro: row.unixMicro(1)}
	})
	return mark, err
}

func (s *Snapshot) readTaggedLinks(
	ctx context.Context, workspaceID models.WorkspaceID, tagID int64,
) (*bitset.BitSet, error) {
	// The table tagged_links finds a tag's links quickly, but lacks those in the trash.
	const sql = `
		SELECT link_id FROM tagged_links WHERE tag_id = $2
		UNION ALL
		SELECT id FROM links
		WHERE workspace_id = $1 AND deleted_at IS NOT NULL AND erased_at IS NULL AND $2 = ANY(tag_ids)`
	return s.readLinkSet(ctx, workspaceID, sql, parameters{workspaceID, tagID})
}

// followChanges returns a copy of a cached set, with the links that have changed since as they are now.
func (s *Snapshot) followChanges(
	ctx context.Context, workspaceID models.WorkspaceID, tagID int64, cached *taggedLinks,
) (*bitset.BitSet, error) {
	const sql = `
		SELECT id, $3 = ANY(tag_ids) FROM links
		WHERE id = ANY(ARRAY(SELECT link_id FROM link_changes WHERE position > $2 AND workspace_id = $1))`
	var with, without []int64
	err := eachRow(ctx, s.conn, sql, parameters{workspaceID, cached.position, tagID}, func(row binaryRow) {
		if row.bool(1) {
			with = append(with, row.int64(0))
		} else {
			without = append(without, row.int64(0))
		}
	})
	if err != nil {
		return nil, err
	}

	links := cached.links.Clone()
	numbers := s.blocks.Links(workspaceID)
	numbers.Mark(links, with, true)
	numbers.Mark(links, without, false)
	return links, nil
}
