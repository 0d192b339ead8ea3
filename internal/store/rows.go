package store

// column lists one value of each row, for a statement that takes arrays and unnests them.
func column[Row, Value any](rows []Row, of func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = of(row)
	}
	return values
}

func index[Key comparable, Row any](rows []Row, keyOf func(Row) Key) map[Key]Row {
	byKey := make(map[Key]Row, len(rows))
	for _, row := range rows {
		byKey[keyOf(row)] = row
	}
	return byKey
}
