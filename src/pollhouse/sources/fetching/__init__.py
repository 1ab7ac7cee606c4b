"""Fetch a source's file from the network, a mirror or a local path."""
