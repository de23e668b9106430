"""This page takes nothing for granted."""
