"""Figures and pictures of holograms and of what a camera saw of them. Arrays in, arrays out."""
