#!/usr/bin/env bash
# Installs the course's Python, or else a later one, beside the system's own,
# and pinned libraries in /opt/mlcourse.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

apt-get update
minor=11
for python in python3.$minor python3.$((minor + 1)) python3.$((minor + 2)); do
    apt-get install --simulate "$python-venv" >/dev/null 2>&1 && break
done
apt-get install -y --no-install-recommends "$python-venv" ca-certificates libseccomp2

"$python" -m venv /opt/mlcourse
/opt/mlcourse/bin/pip install --no-cache-dir -r "$(dirname "$0")/requirements.txt"
chmod -R a+rX /opt/mlcourse
