"""An upload's way from its bytes to a recording, in one request or in many."""
