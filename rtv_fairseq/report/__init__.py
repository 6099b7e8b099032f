"""`rtv report`: one self-contained page about any system's output."""
