"""What is wrong in a translation, with no reference and no model."""
