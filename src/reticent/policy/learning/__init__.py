"""Training policies. Everything here but the reward and the data sets needs torch."""
