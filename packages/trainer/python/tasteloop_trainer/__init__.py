"""Tensor code for Tasteloop: serves local models and distils students."""
