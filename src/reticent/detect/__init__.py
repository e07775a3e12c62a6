"""Finding personal data. Nothing in this package is public but what `reticent` exports."""
