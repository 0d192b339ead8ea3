# shellcheck shell=sh
# shellcheck disable=SC2154 # install.sh sets tools
# A second major version of Postgres, for the test that moves an instance from one to another.

have_second_postgres() {
	if [ -n "${WAYPOST_TEST_ONE_POSTGRES:-}" ]; then
		echo "The move across Postgres versions is left out: WAYPOST_TEST_ONE_POSTGRES is set." >&2
		return
	fi
	have_postgres && [ "$("$tools/locate-postgres" -majors | wc -l)" -ge 2 ]
}
install_second_postgres() {
	first=$("$tools/locate-postgres" -majors | head -n 1)
	second=18
	[ "$first" != $second ] || second=17
	# Postgres may run as another user, who cannot enter every checkout.
	prefix=$HOME/.local/opt/waypost/second-postgres
	[ "$(id -u)" != 0 ] || prefix=/opt/waypost/second-postgres
	# Conda comes first: a system package could become the version that new data folders get.
	conda_install "$prefix" "postgresql=$second" && return
	# Debian has one version for each release, and more only with the Postgres project's repository.
	if has apt-get; then
		apt_update || return
		if package=$(apt_offers postgresql-$second); then debian_postgres "$package"; else build_debian_postgres; fi
	else
		system_install apk="postgresql$second postgresql$second-contrib" brew=postgresql@$second
	fi
}

# Another Debian release's package would not run on this one's C library, but its source compiles here.
build_debian_postgres() {
	if [ "$first" = 15 ]; then release=trixie major=17; else release=bookworm major=15; fi
	# shellcheck disable=SC2016 # apt fills it in
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
	[ -n "$mirror" ] || return
	system_install apt-get="debian-archive-keyring gcc libc6-dev make bison flex perl bzip2" || return
	work=$(mktemp -d) || return
	# Apt gets lists of its own, so the machine's sources stay as they are, and still checks the signatures.
	(
		cd "$work" && umask 022 && chmod 755 . && mkdir -p lists/partial &&
			echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >sources.list &&
			set -- -q -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
				-o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" &&
			apt-get "$@" update && apt-get "$@" source --download-only postgresql-$major &&
			tar -xf postgresql-*.orig.tar.bz2 --strip-components=1 &&
			echo "Compiling Postgres $major, which takes a few minutes." &&
			./configure --quiet --prefix="$prefix" --without-icu --without-readline --without-zlib CFLAGS=-O0 &&
			# Postgres generates its headers only in a make that no other has started.
			unset MAKELEVEL MAKEFLAGS &&
			# Databases of the first release, which some tests load, have pg_trgm.
			make -s -j"$(nproc)" install && make -s -C contrib/pg_trgm install
	)
	rm -rf "$work"
}

advice_second_postgres() {
	cat <<END
One test moves an instance between two major versions of Postgres, and this machine has one. Do one of these:
  - Install micromamba, mamba or conda, and run make test-all again. It then gets Postgres $second from conda-forge.
  - Install Postgres $second (https://www.postgresql.org/download/), and add its bin folder to the end of PATH.
  - Leave that test out: WAYPOST_TEST_ONE_POSTGRES=1 make test-all
END
}
