"""One file per method, named after it, with one function `fit(network, parameters) -> Model`."""
