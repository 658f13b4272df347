"""Voice screening for diplophonia."""
