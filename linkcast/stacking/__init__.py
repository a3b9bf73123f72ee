"""From predictors to a ranking: training examples, learners and scores."""
