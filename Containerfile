# mlcourse for a machine that cannot confine students' code itself. docs/confinement.md shows how to run it.
FROM docker.io/library/debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv libseccomp2 ca-certificates fonts-dejavu-core && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE grading.yml /src/
COPY autograder /src/autograder
COPY assignments /src/assignments
COPY solutions /src/solutions
COPY data /src/data
RUN python3 -m venv /opt/mlcourse && /opt/mlcourse/bin/pip install --no-cache-dir /src && rm -rf /src
ENV HOME=/tmp
WORKDIR /course
ENTRYPOINT ["/opt/mlcourse/bin/mlcourse"]
