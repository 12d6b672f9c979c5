"""From what an environment showed back to the decision that a policy needs."""
