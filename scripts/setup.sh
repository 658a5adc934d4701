# shellcheck shell=bash
# What the other scripts share. Source it: it moves to the top of the project.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
ESCFS_BUILD=$(realpath -m "${ESCFS_BUILD:-build}")
export ESCFS_BUILD

# The interpreter that the system's packages are installed for.
python=/usr/bin/python3
[[ -x $python ]] || python=python3

# What build() makes; a script may name less than all.
build_targets=()

# For test programs that come from elsewhere than Debian.
cache=${XDG_CACHE_HOME:-${HOME:-/var}/.cache}/escfs-tests

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
	[[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs the Debian packages that are missing. On another system it only names them.
need_packages() {
	if ! command -v apt-get >/dev/null; then
		echo "This needs your system's equivalents of these Debian packages: $*" >&2
		return
	fi
	local package missing=()
	for package; do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	echo "Installing ${missing[*]}" >&2
	if ((EUID != 0)) && ! command -v sudo >/dev/null; then
		echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
		exit 1
	fi
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
	# One broken source need not stop the packages from being found in the others.
	as_root "${apt[@]}" update >&2 || true
	as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs a package from conda-forge in $cache/PACKAGE.
need_conda_package() {
	local prefix=$cache/$1 log
	[[ ! -f $prefix/installed ]] || return 0
	if ! command -v micromamba >/dev/null; then
		echo "This needs $1. Install micromamba, which will fetch it from conda-forge." >&2
		exit 1
	fi
	echo "Installing $1 in $prefix" >&2
	rm -rf "$prefix" # what an interrupted run left
	if ! log=$(micromamba create -y -q -p "$prefix" -c conda-forge "$1" 2>&1); then
		echo "$log" >&2
		exit 1
	fi
	touch "$prefix/installed"
}

# Puts a program that Debian lacks on the PATH: need_conda_program PACKAGE PROGRAM.
need_conda_program() {
	! command -v "$2" >/dev/null || return 0
	need_conda_package "$1"
	# Last, so that its Python and its tools hide none of the system's.
	export PATH=$PATH:$cache/$1/bin
}

# Puts packages from npm, each given as NAME@VERSION, where Node finds them.
need_node_modules() {
	command -v npm >/dev/null || need_packages nodejs npm
	local prefix=$cache/node module missing=()
	for module; do
		[[ -d $prefix/node_modules/${module%@*} ]] || missing+=("$module")
	done
	((${#missing[@]} == 0)) ||
		npm install --silent --ignore-scripts --prefix "$prefix" "${missing[@]}" >&2
	export NODE_PATH=$prefix/node_modules
}

# Builds into $ESCFS_BUILD. The arguments name further packages; $ESCFS_MESON_OPTIONS goes to meson.
# With $ESCFS_INSTALL_ONLY set, the script ends here, once the packages are installed.
build() {
	need_packages gcc libc6-dev meson ninja-build pkg-config scdoc fuse3 libfuse3-dev \
		libcurl4-openssl-dev libevent-dev libjansson-dev libpcre2-dev libpq-dev libsqlite3-dev libssl-dev \
		libyaml-dev "$@"
	[[ -z ${ESCFS_INSTALL_ONLY:-} ]] || exit 0
	local options log
	read -ra options <<<"${ESCFS_MESON_OPTIONS:-}"
	if [[ ! -f $ESCFS_BUILD/build.ninja ]]; then
		options+=("$ESCFS_BUILD")
	elif ((${#options[@]})); then
		options+=(--reconfigure "$ESCFS_BUILD")
	fi
	if ((${#options[@]})) && ! log=$(meson setup "${options[@]}" 2>&1); then
		echo "$log" >&2
		exit 1
	fi
	echo "Building in $ESCFS_BUILD" >&2
	if ! log=$(ninja -C "$ESCFS_BUILD" "${build_targets[@]}" 2>&1); then
		echo "$log" >&2
		exit 1
	fi
}

# Builds the last release from git history, once, and names its binary in $ESCFS_RELEASED.
# Without that history it builds nothing, and the tests that need the binary say so.
build_last_release() {
	local commit=a2425eb7db3f2962f7abdd385081067c2e649a55 work log
	export ESCFS_RELEASED=$cache/release-$commit/escfs
	[[ ! -x $ESCFS_RELEASED && -e .git && $(git rev-list --ignore-missing -1 "$commit") ]] || return 0
	echo "Building the last release as $ESCFS_RELEASED" >&2
	mkdir -p "${ESCFS_RELEASED%/*}"
	work=$(mktemp -d "$ESCFS_RELEASED.XXXXXX")
	if ! log=$({ git archive "$commit" | tar -x -C "$work" &&
		meson setup -Doptimization=0 -Ddebug=false "$work/build" "$work" &&
		ninja -C "$work/build" escfs && mv "$work/build/escfs" "$ESCFS_RELEASED"; } 2>&1); then
		echo "$log" >&2
	fi
	rm -r "$work"
	[[ -x $ESCFS_RELEASED ]] || exit 1
}
