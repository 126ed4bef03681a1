course: An example course
seed: public-sample-seed
assignments:
  bayes:
    title: Naive Bayes
    points: 100
    libraries: [pandas]
    data: [penguins]
    questions:
      fit: {title: Fitting, points: 35, functions: [NaiveBayes.fit]}
      predict:
        title: Predicting
        points: 35
        functions: [NaiveBayes.log_joint, NaiveBayes.predict]
        depends_on: [fit]
      densities: {title: The fitted densities, points: 20, kind: plot, functions: [plot_densities], depends_on: [fit]}
      twice: {title: Counting a feature twice, points: 10, kind: answer, functions: [ODDS_TWICE]}
