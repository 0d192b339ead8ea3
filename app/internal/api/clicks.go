package api

import (
	"context"
	"encoding/json"

	"github.com/Khan/genqlient/graphql"
)

// LatestClickCursor returns the end of the click log. It is also the cheapest check of a key.
func (c *Client) LatestClickCursor(ctx context.Context) (string, error) {
	response, err := latestClickCursor(ctx, c)
	return response.LatestClickCursor, err
}

// ClicksRequest subscribes to every click after the cursor, bots' too.
func ClicksRequest(after string) *graphql.Request {
	return &graphql.Request{OpName: "followClicks", Query: followClicks_Operation, Variables: &__followClicksInput{After: after}}
}

// DecodeClick reads one result of ClicksRequest.
func DecodeClick(payload []byte) (ClickEdge, error) {
	var response graphql.BaseResponse[followClicksResponse]
	if err := json.Unmarshal(payload, &response); err != nil || len(response.Errors) > 0 || response.Data.Clicks.Cursor == "" {
		return ClickEdge{}, FirstError(response.Errors)
	}
	return response.Data.Clicks, nil
}
