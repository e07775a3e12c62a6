"""Deciding what a recipient gets."""
