prior <- sb_elicit(50, clusters = 5, at_most = 0.25)
prior
prior$prior$shape
