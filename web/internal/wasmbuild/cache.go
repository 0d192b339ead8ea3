package wasmbuild

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// keepUnused is how long the cache keeps an app that no start has loaded.
const keepUnused = 30 * 24 * time.Hour

// CacheEntry is the place in the user's cache for the app compiled from one source.
type CacheEntry struct {
	dir string
}

// CacheEntryFor finds the entry for the module's present content. The entry may be empty.
func CacheEntryFor(module fs.FS) (CacheEntry, error) {
	fingerprint, err := Fingerprint(module)
	if err != nil {
		return CacheEntry{}, err
	}
	folder, err := cacheFolder()
	return CacheEntry{dir: filepath.Join(folder, fingerprint)}, err
}

// Folder is the private, writable folder that holds all entries.
func (e CacheEntry) Folder() string { return filepath.Dir(e.dir) }

// Load fails if the entry is empty or damaged.
func (e CacheEntry) Load() (App, error) {
	app, err := Read(e.dir)
	if err == nil {
		now := time.Now()
		_ = os.Chtimes(e.dir, now, now) // At worst it is pruned early and compiled again.
	}
	return app, err
}

// Store fills the entry by one rename, so that the wasm and the loader of two processes never mix.
func (e CacheEntry) Store(app App) error {
	e.prune()
	staging, err := os.MkdirTemp(e.Folder(), "store-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := app.Write(staging); err != nil {
		return err
	}
	if os.Rename(staging, e.dir) == nil {
		return nil
	}
	if _, err := Read(e.dir); err == nil {
		return nil // Another process was first.
	}
	if err := os.RemoveAll(e.dir); err != nil {
		return err
	}
	return os.Rename(staging, e.dir)
}

// prune removes old versions, and what killed processes left behind.
func (e CacheEntry) prune() {
	entries, _ := os.ReadDir(e.Folder())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepUnused {
			_ = os.RemoveAll(filepath.Join(e.Folder(), entry.Name()))
		}
	}
}

func cacheFolder() (string, error) {
	if base, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(base, "waypost", "admin"); writable(dir) {
			return dir, nil
		}
	}
	// Others can write to the temporary folder, and what is found here runs with an admin's key.
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprintf("waypost-admin-%d", os.Getuid())))
	if err != nil {
		return "", err
	}
	if writable(dir) && private(dir) {
		return dir, nil
	}
	return os.MkdirTemp(filepath.Dir(dir), "waypost-admin-")
}

// writable makes dir if it is missing, and reports whether it is an absolute path that takes files.
func writable(dir string) bool {
	if !filepath.IsAbs(dir) || os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	probe, err := os.MkdirTemp(dir, "probe-")
	return err == nil && os.Remove(probe) == nil
}
