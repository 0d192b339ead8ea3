package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/waypost/waypost/internal/click/block"
)

const (
	// blockCheckTime is how long the blocks of clicks are checked.
	blockCheckTime = 10 * time.Second
	// maxListedBlocks is how many damaged blocks get a finding of their own.
	maxListedBlocks = 20

	damageAdvice = "Restore a backup from before the damage, or give up the block. " +
		`The manual's page on monitoring shows how, under "Deal with damaged clicks".`
)

// checkClicks looks for damaged blocks of clicks.
func (e *examination) checkClicks(ctx context.Context) {
	if e.db == nil || !e.hasCurrentFormat {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, blockCheckTime+timeout)
	defer cancel()

	check, err := e.db.CheckBlocks(ctx, blockCheckTime)
	if err != nil {
		e.fail("stored clicks", err.Error(), "Look in Postgres's log for the cause.")
		return
	}

	for _, info := range check.Damaged[:min(len(check.Damaged), maxListedBlocks)] {
		e.reportDamage(info)
	}
	text := fmt.Sprintf("Blocks checked: %d of %d. Damaged: %d.", check.Checked, check.Stored, len(check.Damaged))
	switch {
	case len(check.Damaged) > maxListedBlocks:
		e.fail("stored clicks", text+" Not all are listed.", damageAdvice)
	case check.Checked < check.Stored:
		e.skip("stored clicks", text+" The time was up, and another run picks other blocks.")
	case len(check.Damaged) == 0:
		e.pass("stored clicks", text)
	}
}

func (e *examination) reportDamage(info *block.Info) {
	if info.Kind == block.Summary {
		e.warn("stored clicks",
			fmt.Sprintf("The block %d is damaged. It only sums up other blocks, so no click is lost.", info.ID),
			"Nothing. The server makes it anew once a report has failed on it.")
		return
	}

	text := fmt.Sprintf("The block %d is damaged. It has %d clicks of the workspace %d, %s.",
		info.ID, info.Clicks.Total(true), info.WorkspaceID, info.Times())
	e.fail("stored clicks", text, damageAdvice)
}
