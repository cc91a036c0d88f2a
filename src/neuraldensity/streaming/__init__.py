"""What `GBPNClassifier`'s defaults add to the paper's rule: scaling, decay, averaging, stages."""
