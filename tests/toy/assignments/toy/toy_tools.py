class Bandit:
    n_actions = 3

    def __init__(self, rewards):
        self.rewards, self.actions = rewards, []

    def step(self, action):
        self.actions.append(int(action))
        return self.rewards[action]
