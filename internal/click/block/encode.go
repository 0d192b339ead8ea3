package block

import (
	"bytes"
	"context"
	"crypto/sha256"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/pace"
)

// These are the schemas of the parts' files.
type (
	// textRow is for a trait.
	textRow struct {
		Value string `parquet:"value,dict"`
	}
	// repeatedRow is for numbers of which the same few come again and again.
	repeatedRow struct {
		Value int64 `parquet:"value,dict"`
	}
	// nearRow is for numbers that are mostly near the one before.
	nearRow struct {
		Value int64 `parquet:"value,delta"`
	}

	textTallyRow struct {
		Value  string `parquet:"value,delta"`
		People int64  `parquet:"people,delta"`
		Bots   int64  `parquet:"bots,delta"`
	}
	numberTallyRow struct {
		Value  int64 `parquet:"value,delta"`
		People int64 `parquet:"people,delta"`
		Bots   int64 `parquet:"bots,delta"`
	}
)

// compression pools its encoders, each of which takes over a megabyte to make.
var compression = &zstd.Codec{Level: zstd.SpeedFastest}

// rowsPerPause is how many rows are encoded or decoded between two chances for background work to rest.
const rowsPerPause = 1 << 11

// fileWriter writes Parquet files of one schema, and keeps its buffers from one to the next.
type fileWriter[Row any] struct {
	writer *parquet.GenericWriter[Row]
	rows   []Row
}

// write returns a file with so many rows.
func (f *fileWriter[Row]) write(ctx context.Context, count int, rowAt func(int) Row) ([]byte, error) {
	var file bytes.Buffer
	if f.writer == nil {
		f.writer = parquet.NewGenericWriter[Row](&file,
			parquet.Compression(compression),
			parquet.WriteBufferSize(0),
			parquet.CreatedBy("waypost", "", ""),
			parquet.SkipPageBounds("value"),
			parquet.SkipPageStatistics("value"),
		)
	}
	f.writer.Reset(&file)

	for start := 0; start < count; start += rowsPerPause {
		f.rows = f.rows[:0]
		for i := start; i < min(start+rowsPerPause, count); i++ {
			f.rows = append(f.rows, rowAt(i))
		}
		if _, err := f.writer.Write(f.rows); err != nil {
			return nil, err
		}
		pace.Pause(ctx)
	}
	if err := f.writer.Close(); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

// Encoder makes blocks. The zero value is ready to use, by one goroutine.
type Encoder struct {
	texts         fileWriter[textRow]
	repeated      fileWriter[repeatedRow]
	near          fileWriter[nearRow]
	textTallies   fileWriter[textTallyRow]
	numberTallies fileWriter[numberTallyRow]
}

// Encode puts rows of one workspace into as few blocks as can hold them. Single clicks must be in the log's order.
func (e *Encoder) Encode(ctx context.Context, rows Rows) ([]*Block, error) {
	var blocks []*Block
	for chunk, size := range rows.Chunks() {
		made, err := e.encodeBlock(ctx, chunk.describe(size), chunk)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, made)
	}
	return blocks, nil
}

// source gives the values of a new block's rows.
type source interface {
	// numbers returns a new list of each row's value in a part that is no trait.
	numbers(part Part) []int64
	// hasTrait reports whether any row has a value in a trait's part.
	hasTrait(part Part) bool
	text(part Part, row int) string
}

func (e *Encoder) encodeBlock(ctx context.Context, info Info, rows source) (*Block, error) {
	linkIDs := distinct(ctx, rows.numbers(Link))
	made := newBlock(info)
	for part := range columnsOf(made.Kind).All() {
		pace.Pause(ctx)
		if part.isTrait() && !rows.hasTrait(part) {
			continue
		}
		data, err := e.encodeColumn(ctx, rows, part, info.Rows, len(linkIDs))
		if err != nil {
			return nil, err
		}
		made.add(part, data)
	}

	made.add(LinkFilter, encodeLinkFilter(linkIDs))
	return made, nil
}

// distinct returns each of some links' ids once. It overwrites ids.
func distinct(ctx context.Context, ids []int64) []int64 {
	var links LinkNumbers
	for some := range slices.Chunk(ids, rowsPerPause) {
		links.replace(some)
		pace.Pause(ctx)
	}
	return links.IDs()
}

func (e *Encoder) encodeColumn(ctx context.Context, rows source, part Part, count, distinctLinks int) ([]byte, error) {
	if part.isTrait() {
		return e.texts.write(ctx, count, func(i int) textRow { return textRow{rows.text(part, i)} })
	}

	numbers := rows.numbers(part)
	// In a campaign nearly every click has a link of its own, and a dictionary would only add two bytes to each.
	repeatsLinks := 10*distinctLinks < 9*count
	if PartsOf(Flags, SegmentID, Weight).Has(part) || part == Link && repeatsLinks {
		return e.repeated.write(ctx, count, func(i int) repeatedRow { return repeatedRow{numbers[i]} })
	}
	return e.near.write(ctx, count, func(i int) nearRow { return nearRow{numbers[i]} })
}

// Tally is the clicks with each known value of a facet, in the order of the values.
type Tally []TallyEntry

// TallyEntry has a Text for a trait, and otherwise a Number.
type TallyEntry struct {
	Text   string
	Number int64
	clickdata.Count
}

// Summarise makes the summary of some blocks of one workspace and tier. It holds the given tallies, and a reader goes
// to the blocks for any other facet. linkIDs must be all the links that the blocks have.
func (e *Encoder) Summarise(
	ctx context.Context, blocks []*Info, tallies map[clickdata.Facet]Tally, linkIDs []int64,
) (*Block, error) {
	summary := newBlock(enclose(blocks))
	summary.Kind = Summary
	summary.Tier = blocks[0].Tier + 1

	for facet, tally := range tallies {
		part := PartOf(facet)
		data, err := e.encodeTally(ctx, tally, part)
		if err != nil {
			return nil, err
		}
		summary.add(part, data)
	}
	summary.add(LinkFilter, encodeLinkFilter(linkIDs))
	return summary, nil
}

func (e *Encoder) encodeTally(ctx context.Context, tally Tally, part Part) ([]byte, error) {
	if part.isTrait() {
		return e.textTallies.write(ctx, len(tally), func(i int) textTallyRow {
			return textTallyRow{Value: tally[i].Text, People: tally[i].People, Bots: tally[i].Bots}
		})
	}
	return e.numberTallies.write(ctx, len(tally), func(i int) numberTallyRow {
		return numberTallyRow{Value: tally[i].Number, People: tally[i].People, Bots: tally[i].Bots}
	})
}

func newBlock(info Info) *Block {
	info.ID = 1 + rand.Int64N(math.MaxInt64)
	return &Block{Info: info}
}

func (b *Block) add(part Part, data []byte) {
	checksum := sha256.Sum256(data)
	b.Parts |= PartsOf(part)
	b.Stored = append(b.Stored, StoredPart{Part: part, Data: data, Checksum: checksum[:]})
}
