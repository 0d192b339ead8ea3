package store

import (
	"reflect"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

func TestOurArraysMeanWhatThoseOfPgxDo(t *testing.T) {
	ours := pgtype.NewMap()
	speedUpArrays(ours)
	usual := pgtype.NewMap()

	for oid, values := range map[uint32]parameters{
		pgtype.Int8ArrayOID: {[]int64{}, []int64(nil), []int64{-1, 0, 1 << 62}, []*int64{nil, new(int64(7))}, []int{7}},
		pgtype.TextArrayOID: {[]string{"", "я", `a"b`}, []*string{new(""), nil}},
		pgtype.TimestamptzArrayOID: {
			[]time.Time{{}, time.Unix(0, 1999), time.Unix(1e10, 0)}, []*time.Time{nil, new(time.Unix(-1, 1))},
		},
	} {
		for _, value := range values {
			readBack := func(types *pgtype.Map) any {
				encoded, err := types.Encode(oid, pgtype.BinaryFormatCode, value, nil)
				if err != nil {
					t.Fatal(err)
				}
				decoded := reflect.New(reflect.TypeOf(value)).Interface()
				if err := types.Scan(oid, pgtype.BinaryFormatCode, encoded, decoded); err != nil {
					t.Fatal(err)
				}
				return decoded
			}
			if got, want := readBack(ours), readBack(usual); !reflect.DeepEqual(got, want) {
				t.Errorf("%v came back as %v, not %v", value, got, want)
			}
		}
	}
}
