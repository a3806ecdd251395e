"""The linear model that `detect`, `compare` and `plan` share: its terms and its noise."""
