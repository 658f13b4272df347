"""The HTTP and gRPC APIs: their recordings, models, tokens and views, and what every route needs."""
