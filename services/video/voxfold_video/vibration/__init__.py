"""How the folds vibrate: spans, bimodality features and measures, from the glottis through time."""
