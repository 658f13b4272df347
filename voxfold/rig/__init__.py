"""Serving the rig, and operating it from the command."""
