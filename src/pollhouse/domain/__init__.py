"""Facts and rules of US elections and polls. This package imports no other."""
