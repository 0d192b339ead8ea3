package main

import (
	"context"
	"fmt"
)

// maxClickBytes is the most that the database should grow by for each click.
const maxClickBytes = 40

// measureStorage reports, for each shape, how much larger the whole database is with its clicks than without.
func (b *benchmark) measureStorage(ctx context.Context) error {
	for _, shape := range shapes {
		set := b.largeSize(shape)
		if err := b.ensureData(ctx, set); err != nil {
			return err
		}
		with, err := b.databaseBytes(ctx, set.name())
		if err != nil {
			return err
		}
		without, err := b.databaseBytes(ctx, set.withoutClicks().name())
		if err != nil {
			return err
		}

		b.report.add(row{
			figure: "Stored for each click: " + shape.title,
			values: samples{(with - without) / float64(set.clicks)},
			unit:   " bytes",
			target: atMost(maxClickBytes),
			detail: fmt.Sprintf("%s clicks add %s MB to %s links of %s MB",
				count(set.clicks), number((with-without)/1e6), count(set.links), number(without/1e6)),
		})
	}
	return nil
}
