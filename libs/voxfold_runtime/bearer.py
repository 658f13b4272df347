"""Bearer credentials, as HTTP headers and gRPC metadata carry them."""

import hmac


def bearer_token(authorization: str) -> str:
    """The token in an Authorization value, or "" if it has none."""
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def is_credential(token: str, credential: str) -> bool:
    return hmac.compare_digest(token.encode(), credential.encode())
