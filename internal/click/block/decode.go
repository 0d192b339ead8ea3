package block

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// decodePart checks a stored part, and turns it into a column.
func decodePart(info *Info, stored StoredPart, links *LinkNumbers) (*Column, error) {
	if stored.Data == nil {
		return nil, errors.New("it is missing")
	}
	checksum := sha256.Sum256(stored.Data)
	if !bytes.Equal(checksum[:], stored.Checksum) {
		return nil, errors.New("it does not match its checksum")
	}
	if stored.Part == LinkFilter {
		return &Column{linkFilter: decodeLinkFilter(stored.Data)}, nil
	}

	fields, err := readFile(stored.Data)
	if err != nil {
		return nil, err
	}
	values := &fields[0]
	if info.Kind != Summary && values.rows != info.Rows {
		return nil, fmt.Errorf("it has %d rows instead of %d", values.rows, info.Rows)
	}

	column := values.column(stored.Part, links)
	if info.Kind == Summary {
		const tallyFields = 3
		if len(fields) != tallyFields {
			return nil, errors.New("it is no tally")
		}
		column.People = pack(fields[1].numbers)
		column.Bots = pack(fields[2].numbers)
	}
	return column, nil
}

// field is all values of one column of a Parquet file.
type field struct {
	rows int
	// Either numbers or texts has the values: one for each row, or those of the dictionary if there are indexes.
	numbers []int64
	texts   textList
	indexes []int32
}

// column packs the field for scanning. A link is held as its number in links.
func (f *field) column(part Part, links *LinkNumbers) *Column {
	column := &Column{Rows: f.rows}
	if part.isTrait() {
		column.Texts = f.texts.finish()
		if f.indexes != nil {
			column.Values = packBetween(f.indexes, 0, int64(column.Texts.Len()-1))
		}
		return column
	}

	if part == Link {
		links.replace(f.numbers)
	}
	column.Values = pack(f.numbers)
	if f.indexes != nil {
		column.Values = column.Values.lookUp(f.indexes)
	}
	return column
}

// readFile reads all columns of a Parquet file that has at most one row group.
func readFile(data []byte) ([]field, error) {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}

	fields := make([]field, len(file.Schema().Columns()))
	for _, group := range file.RowGroups() {
		for i, chunk := range group.ColumnChunks() {
			if err := fields[i].read(chunk); err != nil {
				return nil, err
			}
		}
	}
	return fields, nil
}

func (f *field) read(chunk parquet.ColumnChunk) error {
	pages := chunk.Pages()
	defer pages.Close()

	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		data := page.Data()
		if dictionary := page.Dictionary(); dictionary == nil {
			f.numbers = slices.Grow(f.numbers, int(chunk.NumValues())-f.rows)
			f.addValues(data)
		} else {
			if f.indexes == nil {
				f.addValues(dictionary.Page().Data())
				f.indexes = make([]int32, 0, chunk.NumValues())
			}
			f.indexes = append(f.indexes, data.Int32()...)
		}
		f.rows += int(page.NumValues())
		parquet.Release(page)
	}
}

func (f *field) addValues(values encoding.Values) {
	if values.Kind() == encoding.Int64 {
		f.numbers = append(f.numbers, values.Int64()...)
		return
	}

	data, offsets := values.ByteArray()
	for i := 1; i < len(offsets); i++ {
		f.texts.add(data[offsets[i-1]:offsets[i]])
	}
}
