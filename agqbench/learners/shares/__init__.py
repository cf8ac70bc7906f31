"""region's learner: a Bayesian model of class shares among rows."""
