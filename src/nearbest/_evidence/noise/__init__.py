"""One file for each noise model. `choice.noise_model` picks among them."""
