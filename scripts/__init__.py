"""The commands, and the only package that knows every part."""
