"""Speed and memory of perfcamp, as ratios to peers measured in the same run."""
