"""What is made from a result without a web framework or a database, so that the local command can use it."""
