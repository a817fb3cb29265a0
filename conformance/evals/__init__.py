"""Evals: does a model, given these tools, make the right calls?"""
