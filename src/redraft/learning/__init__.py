"""Deep Q-learning for any proposer, network and reward. Only training imports this."""
