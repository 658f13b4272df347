"""The messages and gRPC services of voxfold."""
