def mean(X):
    return [sum(column) / len(column) for column in zip(*X)]


def variance(X):
    return [sum((x - m) ** 2 for x in column) / len(column) for column, m in zip(zip(*X), mean(X))]


def walk(env, steps, rng):
    return sum(env.step(int(u * env.n_actions)) for u in rng.random(steps))
