course: A toy course
seed: toy-seed-8341
limits: {public_seconds: 0.6, hidden_seconds: 1, statement_seconds: 0.3, memory_mb: 200}
assignments:
  toy:
    title: Means and spreads
    points: 100
    questions:
      mean:
        title: The mean
        points: 40
        functions: [mean]
        forbidden: [numpy.average, scipy.ndimage.mean]
      spread:
        title: The variance
        points: 40
        functions: [variance]
        depends_on: [mean]
      walk:
        title: A random walk
        points: 20
        functions: [walk]
