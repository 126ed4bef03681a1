#!/usr/bin/env bash
# Puts Windows Python and the package's dependencies in the folder $1, for `make test-wine`.
# Needs micromamba, uv, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
set -euo pipefail
folder=$(realpath -m "$1")
mkdir -p "$folder"

# Python 3.12 does not start under Wine 8.
[ -e "$folder/python/python.exe" ] ||
    micromamba create --yes --quiet --root-prefix "$folder/mamba" --prefix "$folder/python" \
        --platform win-64 --channel conda-forge python=3.11
uv pip install --quiet --python .venv/bin/python --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --target "$folder/wheels" --requirement pyproject.toml --constraint autograder/bundle/scripts/requirements.txt
echo "../../../wheels" > "$folder/python/Lib/site-packages/wheels.pth"

# Wheels written in Rust need this library, which Wine 8 lacks.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$folder/random.def"
x86_64-w64-mingw32-ld -m i386pep --shared -e 0 "$folder/random.def" -o "$folder/python/bcryptprimitives.dll"
