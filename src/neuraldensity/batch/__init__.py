"""The machinery behind the defaults of Trentin's two networks."""
