#!/bin/sh
# Runs every fuzz target in turn. Usage: scripts/fuzz.sh TIME_FOR_EACH
set -eu
cd "$(dirname "$0")/.."

git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | while IFS=: read -r file function; do
	echo "== ${function#func }"
	go test "./$(dirname "$file")" -run '^$' -fuzz "^${function#func }\$" -fuzztime "$1" -fuzzminimizetime 2s
done
