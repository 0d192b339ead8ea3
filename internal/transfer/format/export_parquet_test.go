package format

import (
	"bytes"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

func openParquet(t *testing.T, content *bytes.Buffer) *parquet.File {
	t.Helper()
	file, err := parquet.OpenFile(bytes.NewReader(content.Bytes()), int64(content.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestParquetHasTheColumnsOfTheOtherFormatsWithEachTraitInItsOwn(t *testing.T) {
	click := Click{At: time.Now()}
	for trait := range click.Traits {
		click.Traits[trait] = rand.Text()
	}
	var content bytes.Buffer
	writer := NewClickWriter(&content, Parquet)
	if err := writer.Write(&click); err != nil {
		t.Fatal(err)
	}
	if err := writer.Finish(); err != nil {
		t.Fatal(err)
	}
	file := openParquet(t, &content)

	var header bytes.Buffer
	if err := NewClickWriter(&header, CSV).Finish(); err != nil {
		t.Fatal(err)
	}
	names := slices.Concat(file.Schema().Columns()...)
	if got := strings.Join(names, ",") + "\n"; got != header.String() {
		t.Errorf("the columns are %q, want %q", got, header.String())
	}

	rows := make([]parquet.Row, 1)
	if count, err := parquet.NewReader(file).ReadRows(rows); count != 1 {
		t.Fatal(err)
	}
	for trait, value := range rows[0][len(names)-len(click.Traits):] {
		if value.String() != click.Traits[trait] {
			t.Errorf("trait %d is %q, want %q", trait, value, click.Traits[trait])
		}
	}
}

func TestParquetIsWrittenInRowGroupsOfBoundedSize(t *testing.T) {
	const clicks = 4 * parquetRowsPerWrite
	long := strings.Repeat("a", rowGroupBytes/(2*parquetRowsPerWrite))
	var content bytes.Buffer
	writer := NewClickWriter(&content, Parquet)
	for range clicks {
		if err := writer.Write(&Click{ShortURL: long + rand.Text(), At: time.Now()}); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Finish(); err != nil {
		t.Fatal(err)
	}

	file := openParquet(t, &content)
	if file.NumRows() != clicks || len(file.RowGroups()) != 2 {
		t.Errorf("got %d rows in %d groups, want %d in 2", file.NumRows(), len(file.RowGroups()), clicks)
	}
}
