# %% [markdown]
# # Recommenders: experiments
#
# Run the first cell, then any experiment whose functions you have written. The data is MovieLens
# (Harper and Konstan 2015, <https://grouplens.org/datasets/movielens/>); README.md states its terms of use.

# %%
import als
import matplotlib.pyplot as plt
import numpy as np
from als_challenge import unseen_rmse
from als_plots import draw_films
from als_tools import load_core, load_movielens, load_titles, split

MY_SEED = 0  # Set your own for the written question `choosing`.
data = load_movielens()
train, test = split(data, np.random.default_rng(MY_SEED))
titles = load_titles(data)
print(f"{len(data.ratings):,} ratings by {data.n_users} users of {data.n_items:,} films")


def fit(part, K=10, lam=15.0, n_sweeps=10):
    rng = np.random.default_rng(MY_SEED)
    model = als.fit_recommender(*part.triples, part.n_users, part.n_items, K, lam, 5.0, n_sweeps, rng)
    return model[0], *map(np.asarray, model[1:])


def error(model, part):
    mu, b, c, U, Z = model
    return als.rmse(U, Z, part.users, part.items, part.ratings - mu - b[part.users] - c[part.items])


# %% [markdown]
# ## 1. ALS against SGD
#
# Both minimise the same loss from the same start, on the centred ratings of 100 users and 100 films.

# %%
rng, core = np.random.default_rng(MY_SEED), load_core()
centred = core.ratings - core.ratings.mean()
start = rng.normal(0, 0.1, (core.n_users, 4)), rng.normal(0, 0.1, (core.n_items, 4))
fig, ax = plt.subplots(num="descent", figsize=(6.5, 3.8), layout="constrained")
ax.plot(als.fit_als(*start, core.users, core.items, centred, 5.0, 20)[2], "o-", color="black", label="ALS")
for step in [0.005, 0.02, 0.1]:
    U, Z = start
    losses = [als.loss(U, Z, core.users, core.items, centred, 5.0)]
    for _ in range(20):
        order = rng.permutation(len(centred))
        shuffled = core.users[order], core.items[order], centred[order]
        U, Z = map(np.asarray, als.sgd_epoch(U, Z, *shuffled, 5.0, step))
        losses.append(als.loss(U, Z, *shuffled, 5.0))
    ax.plot(losses, label=f"SGD, step {step}")
ax.set(xlabel="sweeps or epochs", ylabel="loss", xticks=range(0, 21, 5))
ax.legend()
plt.show()

# %% [markdown]
# ## 2. Choosing K and λ
#
# A validation part of the training ratings makes the choice. The test part is used only afterwards.

# %%
inner, validation = split(train, np.random.default_rng(MY_SEED + 1))
lams, scores = [1.0, 5.0, 10.0, 15.0, 25.0, 50.0], {}
fig, (left, right) = plt.subplots(1, 2, num="choosing", figsize=(9, 3.8), layout="constrained")
for K in [2, 5, 10]:
    models = [fit(inner, K, lam, n_sweeps=8) for lam in lams]
    scores |= {(K, lam): error(model, validation) for lam, model in zip(lams, models)}
    left.semilogx(lams, [error(model, inner) for model in models], "o-", label=f"K = {K}")
    right.semilogx(lams, [scores[K, lam] for lam in lams], "o-", label=f"K = {K}")
for ax, title in [(left, "Training"), (right, "Validation")]:
    ax.set(title=title, xlabel="λ", ylabel="RMSE")
    ax.set_xticks(lams, [f"{lam:g}" for lam in lams])
right.legend()
plt.savefig("my_plot.png")
plt.show()

K, lam = min(scores, key=scores.get)
mu, b, c, U, Z = chosen = fit(train, K, lam)
print(f"{'RMSE':26}{'train':>7}{'test':>7}")
for name, model in [
    ("the mean", (mu, 0 * b, 0 * c, 0 * U, Z)),
    ("biases", (mu, b, c, 0 * U, Z)),
    (f"chosen: K = {K}, λ = {lam:g}", chosen),
    ("K = 10, λ = 0.001", fit(train, 10, 0.001)),
]:
    print(f"{name:26}{error(model, train):7.3f}{error(model, test):7.3f}")

# %% [markdown]
# ## 3. A map of films
#
# The model has seen no title and no genre. Can you name the axes?

# %%
fig, ax = plt.subplots(num="films", figsize=(8, 5.5), layout="constrained")
draw_films(ax, fit(train)[4], titles, np.bincount(data.items))
plt.show()

# %% [markdown]
# ## 4. Recommendations
#
# Two users, and a cold user whose ratings have all been removed. Try others.

# %%
cold = 0
known = data.take(data.users != cold)
model = fit(known)
for user in [14, 563, cold]:
    own = known.take(known.users == user)
    favourites = own.items[np.argsort(-own.ratings, kind="stable")[:3]]
    print(f"\nUser {user}, with {len(own.items)} ratings, likes:", "; ".join(titles[j] for j in favourites))
    best = np.asarray(als.top_n(model, user, own.items, 5))
    for item, score in zip(best, als.predict_ratings(model, np.full(len(best), user), best)):
        print(f"  {score:.2f}  {titles[item]}")

# %% [markdown]
# ## 5. Who gains from the factors?
#
# Test error, by how many training ratings the user has.

# %%
mu, b, c, U, Z = model = fit(train)
activity = np.bincount(train.users, minlength=train.n_users)[test.users]
groups = [test.take(np.digitize(activity, [50, 150, 400]) == k) for k in range(4)]
fig, ax = plt.subplots(num="activity", figsize=(6.5, 3.8), layout="constrained")
for name, candidate in [("biases", (mu, b, c, 0 * U, Z)), ("biases and factors", model)]:
    errors = [error(candidate, group) for group in groups]
    ax.plot(["under 50", "50 to 149", "150 to 399", "400 or more"], errors, "o-", label=name)
ax.set(xlabel="the user's training ratings", ylabel="test RMSE")
ax.legend()
plt.show()

# %% [markdown]
# ## 6. The challenge
#
# Your RMSE on the films that were not watched, in three problems. Lower is better.

# %%
for rng in np.random.default_rng(MY_SEED).spawn(3):
    print(f"{unseen_rmse(als.best_table, rng):.3f}")
