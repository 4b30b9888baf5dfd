"""A client: following the server's match, predicting beyond it and rolling back."""
