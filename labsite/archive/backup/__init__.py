"""A whole lab as a folder, which can be restored onto either database."""
