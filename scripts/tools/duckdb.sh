# shellcheck shell=sh disable=SC2154 # install.sh sets $tools
# DuckDB's command line, which reads an export in the tests and is the benchmark's yardstick. Waypost does not need it.

have_duckdb() { at_least 1 duckdb --version; }
install_duckdb() { conda_install "$tools/duckdb" duckdb-cli && link "$tools/duckdb/bin" duckdb; }
advice_duckdb() {
	echo "Put DuckDB's command line on the PATH (https://duckdb.org/install/)," \
		"or install micromamba, mamba or conda, which can then fetch it."
}
