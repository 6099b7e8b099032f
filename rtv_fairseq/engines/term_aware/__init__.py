"""The engine of `rtv_transformer`, which reads its terms and points at them."""
