"""Item response models, 1PL to 4PL, fitted by marginal maximum likelihood."""
