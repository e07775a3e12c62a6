"""Converts downloaded models, once and without torch, to graphs that ONNX Runtime runs."""
