"""The vocabulary that checks are written in. It holds no verdict and no secret."""
