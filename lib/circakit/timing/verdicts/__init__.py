"""Whether each condition's clock runs, and how far it is shifted or damped."""
