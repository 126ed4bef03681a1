#!/usr/bin/env bash
# Installs Python 3.11 or later beside the system's own, and pinned libraries in /opt/mlcourse.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

apt-get update
for python in python3.11 python3.12 python3.13; do
    apt-get install --simulate "$python-venv" >/dev/null 2>&1 && break
done
apt-get install -y --no-install-recommends "$python-venv" ca-certificates libseccomp2

"$python" -m venv /opt/mlcourse
/opt/mlcourse/bin/pip install --no-cache-dir -r "$(dirname "$0")/requirements.txt"
chmod -R a+rX /opt/mlcourse
