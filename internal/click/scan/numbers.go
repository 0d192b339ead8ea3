package scan

import (
	"iter"
	"sync"
)

const numbersPerPage = 1 << 10

// numberCounts counts the clicks with each number of a link or of a quarter hour. It is an array whose pages are made
// on first use, so that a question about one link of a million needs little memory.
type numberCounts struct {
	mu    sync.Mutex
	pages []*[numbersPerPage]int64
}

// addAll counts a click for each of the numbers, or as many as its weight if there are weights.
func (c *numberCounts) addAll(numbers, weights []int64) {
	c.mu.Lock()
	defer c.mu.Unlock()

	for i, number := range numbers {
		page := uint64(number) / numbersPerPage
		if page >= uint64(len(c.pages)) || c.pages[page] == nil {
			c.makePage(int(page))
		}
		weight := int64(1)
		if weights != nil {
			weight = weights[i]
		}
		c.pages[page][uint64(number)%numbersPerPage] += weight
	}
}

func (c *numberCounts) makePage(page int) {
	for len(c.pages) <= page {
		c.pages = append(c.pages, nil)
	}
	c.pages[page] = new([numbersPerPage]int64)
}

// all yields each number that has clicks, in order, with its clicks.
func (c *numberCounts) all() iter.Seq2[int64, int64] {
	return func(yield func(int64, int64) bool) {
		for page, counts := range c.pages {
			if counts == nil {
				continue
			}
			for i, clicks := range counts {
				if clicks > 0 && !yield(int64(page*numbersPerPage+i), clicks) {
					return
				}
			}
		}
	}
}
