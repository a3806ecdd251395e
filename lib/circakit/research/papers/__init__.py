"""The papers' own methods and experiments, and our numbers beside theirs."""
