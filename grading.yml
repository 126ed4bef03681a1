# The whole course. docs/grading-yml.md explains every key.
format: 1
course: Statistical Machine Learning
seed: public-sample-seed  # Anyone can read this one: set your own before grading a real class.
seed_env: MLCOURSE_SEED   # When this variable is set, it replaces the seed above.
timezone: America/Toronto
libraries: [numpy, scipy]
hidden_share: 0.75
carry_forward: true

limits:
  public_seconds: 3
  hidden_seconds: 10
  statement_seconds: 1
  memory_mb: 400
  file_mb: 16

late:
  grace_minutes: 15
  percent_per_day: 10
  max_percent: 100

