"""Leads on whose work a submission is. It gives no verdict and changes no score."""
