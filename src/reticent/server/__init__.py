"""`reticent serve`: the proxy, Presidio's API, our own API and the page."""
