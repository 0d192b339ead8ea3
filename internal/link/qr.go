package link

import (
	"context"
	"encoding/base64"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/qr"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/models"
)

// QRCode is an image that leads to a link.
type QRCode struct {
	// ScanURL is what the image holds.
	ScanURL     string
	ContentType string
	Image       []byte
}

// Base64 returns the image as GraphQL has it.
func (c *QRCode) Base64() string { return base64.StdEncoding.EncodeToString(c.Image) }

// QRCode draws a link's short URL with the marker of a scan. It returns nil if the caller has no such link.
func (s *Service) QRCode(
	ctx context.Context, caller access.Caller, linkID string, options models.QROptions,
) (*QRCode, error) {
	link, err := s.Link(ctx, caller, linkID)
	if link == nil {
		return nil, err
	}

	slot, err := s.drawing.Acquire(ctx)
	if err != nil {
		return nil, api.Unavailable()
	}
	defer slot.Release()

	scanURL := link.ShortURL + "?" + routing.ScanMarker
	image, contentType, invalid := qr.Draw(scanURL, options)
	if invalid != nil {
		return nil, invalid
	}
	return &QRCode{ScanURL: scanURL, ContentType: contentType, Image: image}, nil
}
