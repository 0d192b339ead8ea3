package clickdata

// Question says what a report is to hold.
type Question struct {
	WithBots bool
	// Top is how many values of each facet are wanted. For Quarter, any number above 0 stands for all.
	Top [FacetCount]int
}

// Count is a number of clicks.
type Count struct {
	People int64
	Bots   int64
}

// Total is the people's clicks, and the bots' if they are wanted.
func (c Count) Total(withBots bool) int64 {
	if withBots {
		return c.People + c.Bots
	}
	return c.People
}

// Add counts more clicks, of bots or of people.
func (c *Count) Add(isBot bool, clicks int64) {
	if isBot {
		c.Bots += clicks
	} else {
		c.People += clicks
	}
}

// Totals is what some clicks add up to.
type Totals struct {
	Clicks Count
	// Firsts counts the clicks that were a visitor's first.
	Firsts Count
}

// Add counts more clicks of one kind.
func (t *Totals) Add(isBot, isFirst bool, clicks int64) {
	t.Clicks.Add(isBot, clicks)
	if isFirst {
		t.Firsts.Add(isBot, clicks)
	}
}

// AddAll adds other totals to these.
func (t *Totals) AddAll(other Totals) {
	t.Clicks.People += other.Clicks.People
	t.Clicks.Bots += other.Clicks.Bots
	t.Firsts.People += other.Firsts.People
	t.Firsts.Bots += other.Firsts.Bots
}

// Slice is the clicks with one value of a facet. The empty value is the unknown one.
type Slice struct {
	Value  string
	Clicks int64
}

// QuarterCount is the clicks in the quarter hour that starts at a Unix microsecond.
type QuarterCount struct {
	Start  int64
	Clicks int64
}

// Report is the answer to a Question.
type Report struct {
	Totals
	// Top has the values of each facet with the most clicks first. Equal ones are in the order of their values,
	// with the unknown one last.
	Top [FacetCount][]Slice
	// Quarters has each quarter hour with any clicks, in order.
	Quarters []QuarterCount
}
