"""Voice science that several services share."""
