# The whole course. docs/grading-yml.md explains every key.
format: 1
course: Statistical Machine Learning
seed: public-sample-seed  # Anyone can read this one: set your own before grading a real class.
seed_env: MLCOURSE_SEED   # When this variable is set, it replaces the seed above.
timezone: America/Toronto
libraries: [numpy, scipy]
hidden_share: 0.75
carry_forward: true

# We recommend the next line. Without it the code carries every point, and the other parts are practice.
# parts: {code: 50, reasoning: 15, challenge: 10, written: 25}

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

assignments:
  pac:
    title: ERM and PAC bounds
    points: 100
    due: 2027-01-22 23:59
    data: [spambase]
    questions:
      risk:
        title: Empirical risk and true risk
        points: 10
        functions: [empirical_risk, true_risk]
      bayes:
        title: The Bayes classifier
        points: 10
        functions: [bayes_classifier, bayes_error]
        depends_on: [risk]
      erm:
        title: ERM over a finite class
        points: 8
        functions: [erm]
        depends_on: [risk]
      memoriser:
        title: The memoriser
        points: 6
        functions: [memorise]
      rectangles:
        title: Rectangles on papayas
        points: 16
        functions: [fit_rectangle, predict_rectangle, rectangle_error]
      realisable:
        title: The realisable bound
        points: 14
        functions: [realisable_sample_size, realisable_epsilon, failure_bounds]
      simulation:
        title: Testing the bound by simulation
        points: 12
        functions: [failure_rate]
        depends_on: [risk, erm]
      agnostic:
        title: The agnostic bound
        points: 10
        functions: [uniform_deviation, agnostic_sample_size]
        depends_on: [realisable]
      spam:
        title: Stumps on Spambase
        points: 14
        functions: [best_stump, gap_and_bound]
        depends_on: [risk, erm, agnostic]
      tight:
        title: Making the union bound tight
        part: reasoning
        kind: answer
        points: 1
        functions: [hardest_problem]
      more_data:
        title: When more data hurts
        part: reasoning
        kind: answer
        points: 1
        functions: [more_data_hurts]
      shatter:
        title: Points that stumps shatter
        part: reasoning
        kind: answer
        points: 1
        functions: [shattered_points]
      challenge:
        title: Better than the smallest rectangle
        part: challenge
        points: 1
        functions: [guess_rectangle]
        depends_on: [rectangles]
        measure: {name: mean true error, baseline: 0.104, target: 0.068}
    written:
      bayes_optimal: {title: No classifier beats Bayes}
      union_bound: {title: Proving the realisable bound}
      infinite_classes: {title: Infinitely many rectangles}
      reading_bounds: {title: Reading your own bounds}

  linear:
    title: Linear models and likelihood
    points: 100
    due: 2027-01-29 23:59
    data: [penguins, spambase, digits]
    questions:
      least_squares:
        title: Least squares
        points: 10
        functions: [polynomial_features, least_squares]
      ridge:
        title: Ridge regression
        points: 10
        functions: [ridge_objective, ridge]
        depends_on: [least_squares]
      likelihood:
        title: Maximum likelihood and MAP
        points: 12
        functions: [log_likelihood, maximum_likelihood, map_weights]
        depends_on: [least_squares, ridge]
      descent:
        title: Gradient descent
        points: 10
        functions: [ridge_gradient, descend]
      logistic:
        title: Logistic regression
        points: 13
        functions: [logistic_loss, fit_logistic]
      softmax:
        title: Softmax regression
        points: 15
        functions: [softmax, softmax_loss, fit_softmax]
      naive_bayes:
        title: Naive Bayes
        points: 10
        functions: [fit_naive_bayes, naive_bayes_posterior]
        depends_on: [softmax]
      neighbours:
        title: Nearest neighbours
        points: 8
        functions: [nearest_neighbours]
      validation:
        title: Cross-validation without leakage
        points: 12
        functions: [design_matrix, cross_validate]
        depends_on: [least_squares, ridge]
      invariance:
        title: Which changes are harmless?
        part: reasoning
        kind: answer
        points: 1
        functions: [harmless_changes]
      flip:
        title: A penalty that flips a sign
        part: reasoning
        kind: answer
        points: 1
        functions: [sign_flip]
      fooled:
        title: Fooling naive Bayes
        part: reasoning
        kind: answer
        points: 1
        functions: [fooled_bayes]
      leak:
        title: Exposing a leak
        part: reasoning
        kind: answer
        points: 1
        functions: [expose_leak]
      challenge:
        title: Few rows, many features
        part: challenge
        points: 1
        functions: [predict_sparse]
        depends_on: [least_squares, ridge, likelihood, validation]
        measure: {name: RMSE, baseline: 0.68, target: 0.15}
    written:
      priors: {title: What a prior does}
      two_routes: {title: Two routes to a line}
      reading_fits: {title: Reading your own fits}

  svm:
    title: Margins and duality
    points: 100
    due: 2027-02-05 23:59
    data: [breast_cancer]
    questions:
      losses:
        title: Predictions and losses
        points: 8
        functions: [predict, zero_one_losses, hinge_losses]
      margins:
        title: Margins and the hard-margin problem
        points: 10
        functions: [algebraic_margin, geometric_margin, canonical]
        depends_on: [losses]
      primal:
        title: The soft-margin objective
        points: 8
        functions: [primal_objective, hinge_objective]
        depends_on: [losses]
      descent:
        title: Subgradient descent
        points: 12
        functions: [subgradient, fit_primal]
        depends_on: [losses, primal]
      kernels:
        title: Kernels
        points: 10
        functions: [linear_kernel, polynomial_kernel, rbf_kernel]
      duality:
        title: The dual, the gap and the KKT conditions
        points: 12
        functions: [dual_objective, duality_gap, kkt_residuals]
        depends_on: [losses]
      recovery:
        title: From multipliers to a classifier
        points: 12
        functions: [weights, intercept, decision_values]
        depends_on: [losses, duality]
      smo:
        title: Solving the dual
        points: 18
        functions: [smo_step, solve_dual]
        depends_on: [losses, duality, recovery]
      cancer:
        title: Diagnosing breast cancer
        points: 10
        functions: [fit_and_score]
        depends_on: [losses, kernels, duality, recovery, smo]
      impostors:
        title: Kernels and impostors
        part: reasoning
        kind: answer
        points: 1
        functions: [refute_kernels]
      transfer:
        title: The same classifier in new units
        part: reasoning
        kind: answer
        points: 1
        functions: [transfer]
        depends_on: [recovery]
      sacrifice:
        title: A point that a larger C gives up
        part: reasoning
        kind: answer
        points: 1
        functions: [sacrificed_point]
      challenge:
        title: A kernel for shifted signals
        part: challenge
        points: 1
        functions: [classify_signals]
        depends_on: [losses, kernels, recovery, smo]
        measure: {name: accuracy, baseline: 0.62, target: 0.96}
    written:
      hard_margin: {title: When the soft margin is hard}
      support_vectors: {title: What the support vectors know}
      reading_cancer: {title: Reading the cancer experiments}

  trees:
    title: Information, trees and ensembles
    points: 100
    due: 2027-02-19 23:59
    data: [spambase]
    questions:
      entropy:
        title: Entropy
        points: 8
        functions: [entropy]
        forbidden: [scipy.stats.entropy]
      gain:
        title: Conditional entropy and information gain
        points: 10
        functions: [conditional_entropy, information_gain]
        depends_on: [entropy]
      split:
        title: The best split
        points: 14
        functions: [best_split]
        depends_on: [entropy, gain]
      tree:
        title: Growing and predicting
        points: 18
        functions: [grow_tree, predict_tree]
        depends_on: [entropy, gain, split]
      bagging:
        title: The bootstrap and bagging
        points: 10
        functions: [bootstrap, bag_trees]
        depends_on: [entropy, gain, split, tree]
      votes:
        title: Voting and out-of-bag error
        points: 12
        functions: [predict_ensemble, oob_error]
        depends_on: [tree]
      forest:
        title: Random forests
        points: 12
        functions: [grow_random_tree, random_forest]
        depends_on: [entropy, gain, split, tree, bagging]
      variance:
        title: Bias and variance
        points: 6
        functions: [bias_variance]
      spam:
        title: Cross-validating a spam filter
        points: 10
        functions: [cross_validate]
        depends_on: [entropy, gain, split, tree, bagging, votes, forest]
      trap:
        title: A trap for greedy growth
        part: reasoning
        kind: answer
        points: 1
        functions: [greedy_trap]
      disagree:
        title: When gain and error disagree
        part: reasoning
        kind: answer
        points: 1
        functions: [gain_against_error]
      outvoted:
        title: The worst possible vote
        part: reasoning
        kind: answer
        points: 1
        functions: [worst_vote]
      challenge:
        title: The best small tree
        part: challenge
        points: 1
        functions: [small_tree]
        depends_on: [split, tree]
        measure: {name: accuracy, baseline: 0.82, target: 0.96}
    written:
      greedy: {title: What information gain can and cannot see}
      averaging: {title: Why averaging helps}
      reading_spam: {title: Reading the spam experiments}

  em:
    title: k-means and EM
    points: 100
    due: 2027-02-26 23:59
    data: [penguins]
    questions:
      steps:
        title: Assigning and refitting
        points: 14
        functions: [squared_distances, assign, refit]
        forbidden: [scipy.cluster.vq.vq, scipy.cluster.vq.kmeans, scipy.cluster.vq.kmeans2]
      kmeans:
        title: The cost and the k-means loop
        points: 12
        functions: [cost, kmeans]
        depends_on: [steps]
        forbidden: [scipy.cluster.vq.kmeans, scipy.cluster.vq.kmeans2]
      restarts:
        title: k-means++ and restarts
        points: 12
        functions: [kmeans_plus_plus, best_kmeans]
        depends_on: [steps, kmeans]
      density:
        title: The Gaussian log density
        points: 10
        functions: [log_gaussian]
        forbidden: [scipy.stats.multivariate_normal]
      e_step:
        title: Responsibilities and the log-likelihood
        points: 14
        functions: [log_joint, responsibilities, log_likelihood]
        depends_on: [density]
      m_step:
        title: The M-step
        points: 10
        functions: [m_step]
      mixture:
        title: The EM loop
        points: 10
        functions: [fit_mixture]
        depends_on: [density, e_step, m_step]
      gda:
        title: Gaussian discriminant analysis
        points: 8
        functions: [fit_gda, classify]
        depends_on: [density, e_step, m_step]
      penguins:
        title: Clustering the penguins
        points: 10
        functions: [cluster]
        depends_on: [steps, kmeans, restarts, density, e_step, m_step, mixture, gda]
      trap:
        title: A trap for k-means
        part: reasoning
        kind: answer
        points: 1
        functions: [kmeans_trap]
      emptied:
        title: A cluster that empties
        part: reasoning
        kind: answer
        points: 1
        functions: [emptied_cluster]
      borders:
        title: More borders than k-means can draw
        part: reasoning
        kind: answer
        points: 1
        functions: [many_borders]
      challenge:
        title: A density from few points
        part: challenge
        points: 1
        functions: [best_mixture]
        depends_on: [steps, kmeans, restarts, density, e_step, m_step, mixture, gda, penguins]
        measure: {name: excess loss, baseline: 0.9, target: 0.48}
    written:
      monotone: {title: Why both algorithms make progress}
      limits: {title: Two ways to shrink a covariance}
      reading_clusters: {title: Reading the experiments}

  mlp:
    title: Neural networks and backpropagation
    points: 100
    due: 2027-03-05 23:59
    data: [digits]
    questions:
      dense:
        title: A linear layer
        points: 12
        functions: [Linear.forward, Linear.backward]
      activations:
        title: Activation layers
        points: 10
        functions: [ReLU.forward, ReLU.backward, Tanh.forward, Tanh.backward]
      softmax:
        title: A stable softmax loss
        points: 12
        functions: [softmax_loss]
      network:
        title: Backpropagation
        points: 10
        functions: [Network.forward, Network.backward]
        depends_on: [dense, activations]
      checking:
        title: Checking a gradient
        points: 10
        functions: [numerical_gradient, relative_error]
      initialisation:
        title: Initial weights
        points: 8
        functions: [initial_weights]
      descent:
        title: Minibatches, momentum and weight decay
        points: 14
        functions: [minibatches, SGD.step]
      training:
        title: Epochs and early stopping
        points: 14
        functions: [train_epoch, EarlyStopping.update]
        depends_on: [dense, activations, softmax, network, descent]
      digits:
        title: Beating the linear model
        points: 10
        functions: [fit_classifier]
        depends_on: [dense, activations, softmax, network, initialisation, descent, training]
      parity:
        title: A network set by hand
        part: reasoning
        kind: answer
        points: 1
        functions: [parity_network]
      silent:
        title: A softmax that is silently wrong
        part: reasoning
        kind: answer
        points: 1
        functions: [silent_failure]
      stability:
        title: The largest stable step
        part: reasoning
        kind: answer
        points: 1
        functions: [largest_step]
        depends_on: [descent]
      challenge:
        title: A new alphabet
        part: challenge
        points: 1
        functions: [best_network]
        depends_on: [dense, activations, softmax, network, initialisation, descent, training, digits]
        measure: {name: accuracy, baseline: 0.35, target: 0.85}
    written:
      backprop: {title: Why backpropagation runs backwards}
      symmetry: {title: What a start must do}
      reading_curves: {title: Reading your own curves}

  pca:
    title: Principal components
    points: 100
    due: 2027-03-12 23:59
    data: [digits]
    questions:
      covariance:
        title: The covariance matrix
        points: 10
        functions: [covariance]
        forbidden: [numpy.cov]
      eigenvectors:
        title: The top eigenvectors
        points: 12
        functions: [top_eigenvectors]
      components:
        title: Fitting PCA
        points: 10
        functions: [fit_pca]
        depends_on: [covariance, eigenvectors]
      codes:
        title: Codes and reconstructions
        points: 12
        functions: [encode, decode]
      directions:
        title: Variance and distortion along a line
        points: 12
        functions: [projected_variance, distortion]
        depends_on: [covariance, codes]
      explained:
        title: Explained variance and choosing K
        points: 10
        functions: [explained_variance, choose_k]
      factorisation:
        title: The best rank-K factorisation
        points: 10
        functions: [best_factorisation]
        depends_on: [covariance, eigenvectors, components, codes]
      wide:
        title: More features than points
        points: 12
        functions: [fit_pca_wide]
        depends_on: [covariance, eigenvectors, components, codes, factorisation]
      digits:
        title: Compressing unseen digits
        points: 12
        functions: [held_out_errors]
        depends_on: [covariance, eigenvectors, components, codes, wide]
      outlier:
        title: One point that turns the axis
        part: reasoning
        kind: answer
        points: 1
        functions: [turning_point]
        depends_on: [components]
      stuck:
        title: Exposing a shortcut
        part: reasoning
        kind: answer
        points: 1
        functions: [expose_shortcut]
      noisy:
        title: How many components remove noise?
        part: reasoning
        kind: answer
        points: 1
        functions: [best_for_denoising]
      challenge:
        title: Removing uneven noise
        part: challenge
        points: 1
        functions: [denoise]
        depends_on: [components, codes, explained, factorisation]
        measure: {name: RMSE, baseline: 0.78, target: 0.46}
    written:
      two_views: {title: Least distortion is most variance}
      uniqueness: {title: What PCA leaves undecided}
      reading_digits: {title: Reading the digit experiments}

  als:
    title: Recommenders and alternating least squares
    points: 100
    due: 2027-03-26 23:59
    data: [movielens_ratings, movielens_movies]
    questions:
      predictions:
        title: Predictions and their error
        points: 8
        functions: [predict, rmse]
      loss:
        title: The regularised loss
        points: 8
        functions: [loss]
        depends_on: [predictions]
      gradient:
        title: The gradient
        points: 12
        functions: [gradient]
        depends_on: [predictions, loss]
      half_step:
        title: The exact half-step
        points: 16
        functions: [half_step]
        depends_on: [predictions, gradient]
      alternating:
        title: Alternating least squares
        points: 10
        functions: [fit_als]
        depends_on: [loss, half_step]
      sgd:
        title: Stochastic gradient descent
        points: 12
        functions: [sgd_epoch]
        depends_on: [predictions, gradient]
      biases:
        title: User and item biases
        points: 10
        functions: [fit_biases]
        depends_on: [half_step]
      recommending:
        title: Recommending unseen titles
        points: 10
        functions: [predict_ratings, top_n]
        depends_on: [predictions]
      movielens:
        title: A recommender for MovieLens
        points: 14
        functions: [fit_recommender]
        depends_on: [half_step, alternating, biases, recommending]
      stuck:
        title: A poor local minimum
        part: reasoning
        kind: answer
        points: 1
        functions: [bad_start]
      vanishing:
        title: Where the factors vanish
        part: reasoning
        kind: answer
        points: 1
        functions: [vanishing_ridge]
        depends_on: [half_step, alternating]
      means:
        title: The better film has the lower mean
        part: reasoning
        kind: answer
        points: 1
        functions: [misleading_means]
      challenge:
        title: Films that nobody chose to watch
        part: challenge
        points: 1
        functions: [best_table]
        depends_on: [predictions, loss, gradient, half_step, alternating, biases, recommending, movielens]
        measure: {name: RMSE, baseline: 0.9, target: 0.68}
    written:
      ridge: {title: Why the ridge term is needed}
      convergence: {title: What ALS does and does not promise}
      choosing: {title: Choosing K and λ}

  qlearning:
    title: From Bellman to Q-learning
    points: 100
    due: 2027-04-09 23:59
    questions:
      returns:
        title: Discounted returns
        points: 6
        functions: [discounted_returns]
      model:
        title: An MDP as two tables
        points: 8
        functions: [tabulate]
      evaluation:
        title: Evaluating a policy
        points: 14
        functions: [bellman_policy, evaluate_policy]
      optimality:
        title: The optimality operator and the greedy policy
        points: 10
        functions: [bellman_optimal, greedy_policy]
        depends_on: [evaluation]
      planning:
        title: Value iteration
        points: 10
        functions: [value_iteration]
        depends_on: [evaluation, optimality]
      batch:
        title: Batch learning as regression
        points: 18
        functions: [td_targets, fitted_q_tabular, fitted_q_linear]
        depends_on: [optimality]
      exploration:
        title: Epsilon-greedy exploration
        points: 8
        functions: [epsilon_greedy]
        depends_on: [optimality]
      update:
        title: The Q-learning update
        points: 8
        functions: [q_update]
        depends_on: [optimality, batch]
      online:
        title: Learning online
        points: 18
        functions: [q_learning]
        depends_on: [optimality, batch, exploration, update]
      patience:
        title: Only for middling patience
        part: reasoning
        kind: answer
        points: 1
        functions: [middling_patience]
      switch:
        title: Stopping when the policy settles
        part: reasoning
        kind: answer
        points: 1
        functions: [late_switch]
        depends_on: [optimality]
      optimism:
        title: The optimism of a maximum
        part: reasoning
        kind: answer
        points: 1
        functions: [expected_optimism]
      challenge:
        title: A policy from very little experience
        part: challenge
        points: 1
        functions: [best_policy]
        depends_on: [model, evaluation, optimality, planning, batch]
        measure: {name: regret, baseline: 3.5, target: 0.45}
    written:
      contraction: {title: Why the discount is below 1}
      regression: {title: What regression on targets can and cannot do}
      cliff: {title: Learning one policy while following another}

  lfr:
    title: Fairness and Learning Fair Representations
    points: 100
    due: 2027-04-23 23:59
    data: [adult, german]
    questions:
      groups:
        title: Parity, opportunity, odds and accuracy
        points: 12
        functions: [discrimination, error_gaps]
      calibration:
        title: Weak and strong calibration
        points: 10
        functions: [calibration_gaps]
        depends_on: [groups]
      consistency:
        title: Consistency among neighbours
        points: 8
        functions: [consistency]
      logistic:
        title: The logistic baseline
        points: 10
        functions: [logistic_loss, fit_logistic]
      representation:
        title: Memberships and two heads
        points: 12
        functions: [memberships, predict, predict_linear]
      losses:
        title: The three losses
        points: 10
        functions: [lfr_losses]
        depends_on: [groups, logistic, representation]
      gradients:
        title: Their gradients
        points: 16
        functions: [lfr_gradients]
        depends_on: [logistic, representation, losses]
        forbidden: [scipy.optimize.approx_fprime]
      fit:
        title: Alternating minimisation
        points: 10
        functions: [fit_lfr]
        depends_on: [logistic, representation, losses, gradients]
      tradeoff:
        title: The trade-off on Adult
        points: 12
        functions: [trade_off, choose]
        depends_on: [groups, representation, fit]
      twins:
        title: More moments do not help
        part: reasoning
        kind: answer
        points: 1
        functions: [moment_twins]
      unequal:
        title: Calibrated, equal and far from parity
        part: reasoning
        kind: answer
        points: 1
        functions: [calibrated_yet_unequal]
      price:
        title: The price of parity
        part: reasoning
        kind: answer
        points: 1
        functions: [price_of_parity]
        depends_on: [groups]
      challenge:
        title: A representation that passes the audit
        part: challenge
        points: 1
        functions: [best_representation]
        depends_on: [groups, logistic, representation, losses, gradients, fit, tradeoff]
        measure: {name: audited accuracy, baseline: 0.765, target: 0.8}
    written:
      conflict: {title: The criteria conflict}
      heads: {title: When parity of memberships is enough}
      audit: {title: "Proxies, collapse and the choice of a model"}
