#!/bin/sh
# Runs one folder of tests for `meson test`: run_suite.sh FOLDER [PROGRAM...]
# It installs nothing. If pytest or a PROGRAM is missing, it says so and the suite is skipped.
set -eu
cd "$(dirname "$0")/.."
folder=$1
shift

skip() {
	echo "Skipped: this needs $1, which scripts/test installs."
	exit 77
}

# The interpreter that the system's packages are installed for, and then the one on the PATH.
python=/usr/bin/python3
"$python" -c 'import pytest' 2>/dev/null || python=python3
"$python" -c 'import pytest, yaml; assert pytest.version_tuple >= (7,)' 2>/dev/null ||
	skip 'pytest 7 and PyYAML'
for program; do
	command -v "$program" >/dev/null || skip "$program"
done

set -- --engine embedded "$folder"
if "$python" -c 'import xdist' 2>/dev/null; then
	set -- -n auto "$@"
fi
exec "$python" -B -m pytest -q "$@"
