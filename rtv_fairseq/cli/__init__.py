"""The commands of `rtv`: parse, call, print. Each imports what it needs when it runs."""
