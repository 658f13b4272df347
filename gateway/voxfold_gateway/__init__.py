"""Intake, the analysis graph, records, access control and the public API."""
