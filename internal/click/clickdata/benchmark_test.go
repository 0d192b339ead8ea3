package clickdata

import (
	"strconv"
	"testing"
)

// busyClicks makes clicks with few countries and many links and referrers, as a busy quarter hour has them.
func busyClicks() []*Click {
	clicks := make([]*Click, 10_000)
	for i := range clicks {
		clicks[i] = &Click{
			Position: int64(i + 1),
			LinkID:   int64(i*7%3000 + 1),
			IsBot:    i%10 == 0,
			Traits:   Traits{Country: strconv.Itoa(i % 9), Referrer: "host" + strconv.Itoa(i%500) + ".example"},
		}
	}
	return clicks
}

func BenchmarkSummarise(b *testing.B) {
	clicks := busyClicks()
	var summariser Summariser
	for b.Loop() {
		summariser.Summarise(clicks)
	}
}

func BenchmarkAddSummaries(b *testing.B) {
	summary := summarise(busyClicks())
	for b.Loop() {
		sum := *summary
		sum.Add(summary)
	}
}

func BenchmarkAnswer(b *testing.B) {
	clicks := busyClicks()
	summary := summarise(clicks)
	question := Question{Top: [FacetCount]int{Country: 10, Referrer: 10, Link: 10, Quarter: 1}}
	read := func(pass *Pass) error {
		for range 10 {
			pass.AddSummary(summary)
		}
		for _, click := range clicks {
			pass.AddClick(click)
		}
		return nil
	}

	for b.Loop() {
		if _, err := Answer(question, 1<<30, read); err != nil {
			b.Fatal(err)
		}
	}
}
