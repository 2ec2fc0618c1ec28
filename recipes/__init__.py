"""Prepares public data for the shipped models. Not part of the distribution."""
