package main

import "embed"

// appSource is what a binary built without the embedapp tag compiles its admin app from.
//
//go:embed app models go.mod go.sum
var appSource embed.FS
