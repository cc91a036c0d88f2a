"""The engines of the two classical estimates: a bandwidth for Parzen's, and kn-NN's balls."""
