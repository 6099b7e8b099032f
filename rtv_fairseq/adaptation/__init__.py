"""`rtv adapt`: from translation memories to a model for their field."""
