"""C4.5 and bagging, as compiled kernels under scikit-learn estimators."""
