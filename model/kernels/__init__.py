"""The relation kernels of the survey, and their SVMs. `functions` has each as a plain function."""
