// Package duckdb finds DuckDB's command line, which tests and the benchmark compare Waypost with.
package duckdb

import (
	"errors"
	"os/exec"
)

// Find returns the path of the program. The error says how to install it.
func Find() (string, error) {
	path, err := exec.LookPath("duckdb")
	if err != nil {
		return "", errors.New("duckdb is not on the PATH: run scripts/install.sh duckdb and add .tools/bin to " +
			"the PATH, as make does, or get it from https://duckdb.org/install/")
	}
	return path, nil
}
