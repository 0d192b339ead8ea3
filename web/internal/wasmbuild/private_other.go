//go:build !unix

package wasmbuild

// private cannot tell who owns a folder here, so it trusts none.
func private(string) bool { return false }
