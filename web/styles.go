package web

import (
	"embed"
	"io/fs"
)

//go:embed static/css/*.css
var styleFiles embed.FS

// styleSheet joins the style files in the order of their names, so that a visit needs one request.
func styleSheet() []byte {
	// Embedded files cannot fail to be listed or read.
	names, _ := fs.Glob(styleFiles, "static/css/*.css")
	var sheet []byte
	for _, name := range names {
		part, _ := styleFiles.ReadFile(name)
		sheet = append(sheet, part...)
	}
	return sheet
}
