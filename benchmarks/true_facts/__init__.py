"""Real sentences, model-labelled for all 15 relations, in a half to tune on and one to report."""
